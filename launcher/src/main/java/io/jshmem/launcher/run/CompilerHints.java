package io.jshmem.launcher.run;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells a PE's JIT what to compile first. Where every core has a PE, each compilation holds up one
 * of them, and so the whole job. The hints change when code is compiled, not whether.
 */
final class CompilerHints {
  /** Busy enough during start-up to be compiled, though too briefly to gain by it. */
  private static final List<String> LATE =
      List.of(
          "org.apache.felix.*",
          "org.osgi.*",
          "com.sun.org.apache.*",
          "jdk.internal.classfile.*",
          "jdk.internal.constant.*",
          "jdk.internal.jimage.*",
          "jdk.xml.*",
          "sun.invoke.*",
          "sun.nio.fs.*",
          "java.io.*",
          "java.lang.Class*",
          "java.lang.classfile.*",
          "java.lang.constant.*",
          "java.lang.invoke.*",
          "java.lang.reflect.*",
          "java.lang.String*",
          "java.math.*",
          "java.util.*");

  /** The path of a round trip over a network, which takes seconds to count as hot otherwise. */
  private static final List<String> EARLY =
      List.of(
          "io.jshmem.p2p.*",
          "io.jshmem.runtime.route.*",
          "io.jshmem.runtime.team.*",
          "io.jshmem.runtime.wait.*",
          "io.jshmem.spml.tcp.*",
          "sun.nio.ch.*");

  /** Large, and next to a system call: compiled once, and not again into every caller. */
  private static final List<String> APART =
      List.of(
          "io.jshmem.spml.tcp.TcpConnection::*",
          "io.jshmem.spml.tcp.Reactor::*",
          "sun.nio.ch.SocketChannelImpl::read",
          "sun.nio.ch.SocketChannelImpl::write");

  private CompilerHints() {}

  static List<String> jvmOptions() {
    return Stream.of(
            Stream.of("quiet"),
            LATE.stream().map(classes -> "CompileThresholdScaling," + classes + "::*,10.0"),
            EARLY.stream().map(classes -> "CompileThresholdScaling," + classes + "::*,0.1"),
            APART.stream().map(methods -> "dontinline," + methods))
        .flatMap(Function.identity())
        .map(command -> "-XX:CompileCommand=" + command)
        .toList();
  }
}
