package io.jshmem.launcher.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells a PE's JIT what to compile first. When every core runs a PE, each compilation delays one of
 * them, and so the whole job. The hints change when code is compiled, not whether.
 *
 * <p>The names are text because the launcher cannot load the bundles' classes, and most of the
 * others are not exported by the JDK. {@code CompilerHintsTest} looks each one up, so a rename
 * fails the build.
 */
final class CompilerHints {
  /** Hot during start-up, but too briefly to gain from being compiled. */
  static final List<String> LATE =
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
          "sun.security.ec.*",
          "java.io.*",
          "java.lang.Class*",
          "java.lang.classfile.*",
          "java.lang.constant.*",
          "java.lang.invoke.*",
          "java.lang.reflect.*",
          "java.lang.String*",
          "java.math.*",
          "java.util.*");

  /** The path of a round trip over a network, which otherwise takes seconds to count as hot. */
  static final List<String> EARLY =
      List.of(
          "io.jshmem.p2p.*",
          "io.jshmem.consensus.raft.*",
          "io.jshmem.runtime.route.*",
          "io.jshmem.runtime.team.*",
          "io.jshmem.runtime.wait.*",
          "io.jshmem.spi.support.NetworkEndpoint",
          "io.jshmem.spml.tcp.*",
          "sun.nio.ch.*");

  /**
   * What a spinning thread runs. It would be hot after one wait for a peer, and compiling it then
   * takes the core from that peer, or from the program's own loops. A thread that makes a system
   * call in each poll gets here far less often, and is better off without these hints.
   */
  static final List<String> POLLING =
      List.of(
          "io.jshmem.runtime.wait.*::*",
          "io.jshmem.runtime.heap.ElementWaits*::*",
          "io.jshmem.runtime.heap.*::waitUntil",
          "io.jshmem.p2p.envelope.ProgressDriver::advance",
          "io.jshmem.p2p.envelope.ChannelTable::needsProgress");

  /**
   * Methods that need a threshold of their own, as a multiple of the usual one. The JDK sorts
   * numbers with vector instructions only where C2 has compiled the driver, which runs too rarely
   * to get there soon. The class generator has one method that holds up C1 for a tenth of a second.
   */
  static final Map<String, Double> SCALED =
      Map.of(
          "java.util.DualPivotQuicksort::sort", 0.01,
          "java.util.DualPivotQuicksort::partition*", 1.0,
          "java.util.DualPivotQuicksort::*nsertionSort", 1.0,
          "jdk.internal.classfile.impl.StackMapGenerator::processBlock", 100.0);

  /** Large methods next to a system call. They are compiled once, not again into every caller. */
  static final List<String> NOT_INLINED =
      List.of(
          "io.jshmem.consensus.raft.NodeMessageCodec::*",
          "io.jshmem.consensus.raft.RaftGroup::handle",
          "io.jshmem.consensus.raft.RaftReplica::*",
          "io.jshmem.consensus.raft.RaftLink::write",
          "io.jshmem.consensus.raft.RecordCipher::run",
          "io.jshmem.consensus.raft.History::apply",
          "io.jshmem.consensus.raft.GroupSequence::advance",
          "io.jshmem.runtime.route.SwitchableEndpoint::forward",
          "io.jshmem.runtime.route.SwitchableEndpoint::atomic",
          "io.jshmem.runtime.route.SwitchableEndpoint::startAtomic",
          "io.jshmem.p2p.envelope.ChannelTable::advance",
          "io.jshmem.p2p.envelope.PeerChannel::advance",
          "io.jshmem.p2p.envelope.TeamSender::tryWrite",
          "io.jshmem.p2p.envelope.TeamMailbox::receivePosted",
          "io.jshmem.p2p.envelope.TeamMailbox::post",
          "io.jshmem.spi.support.NetworkEndpoint::put",
          "io.jshmem.spi.support.NetworkEndpoint::wake",
          "io.jshmem.spml.tcp.TcpEndpoint::quiet",
          "io.jshmem.spml.tcp.ReceiveBuffer::copy",
          "io.jshmem.spml.tcp.SendBuffer::setPayload",
          "io.jshmem.spml.tcp.ServerSession::applyAll",
          "io.jshmem.spml.tcp.ServerSession::atomic",
          "io.jshmem.spml.tcp.ServerSession::write",
          "io.jshmem.spml.tcp.SessionState::*");

  /**
   * Code whose time is the kernel's. C2 would take a second over it, again at each branch that is
   * new to it, and save nothing. With a low limit on its graph it gives up at once, and leaves it
   * to C1.
   */
  static final List<String> LEFT_TO_C1 =
      List.of(
          "io.jshmem.runtime.wait.WaitEngine::awaitInQueue",
          "io.jshmem.runtime.wait.WaitEngine::awaitLong",
          "io.jshmem.runtime.wait.WaitEngine::pollTransports",
          "io.jshmem.spml.tcp.ClientConnection::*",
          "io.jshmem.spml.tcp.Piggyback::*",
          "io.jshmem.spml.tcp.PlainStream::*",
          "io.jshmem.spml.tcp.Reactor::*",
          "io.jshmem.spml.tcp.ReceiveBuffer::fill",
          "io.jshmem.spml.tcp.Reconnector::*",
          "io.jshmem.spml.tcp.ResponseBuffer::*",
          "io.jshmem.spml.tcp.RetransmitQueue::deliver",
          "io.jshmem.spml.tcp.SendBuffer::writeTo",
          "io.jshmem.spml.tcp.ServerConnection::*",
          "io.jshmem.spml.tcp.ServerSession::applyCopies",
          "io.jshmem.spml.tcp.ServerSession::respond",
          "io.jshmem.spml.tcp.TcpConnection::*",
          "io.jshmem.spml.tcp.TcpEndpoint::await*",
          "io.jshmem.spml.tcp.TcpEndpoint::pause",
          "io.jshmem.spml.tcp.TcpEndpoint::read",
          "sun.nio.ch.EPollSelectorImpl::*",
          "sun.nio.ch.IOUtil::*",
          "sun.nio.ch.SelectorImpl::*",
          "sun.nio.ch.SocketChannelImpl::*");

  private CompilerHints() {}

  /**
   * Returns their file in a job's folder. As options they would fill a page of every {@code ps}.
   */
  static Path fileIn(Path folder) {
    return folder.resolve("compiler-hints");
  }

  static void writeTo(Path folder, LaunchSpec launch, int pesOnHost) throws IOException {
    boolean spins =
        launch.pes() == pesOnHost
            && pesOnHost <= Runtime.getRuntime().availableProcessors()
            && launch.jvm().properties().getOrDefault("jshmem.spml", "shm").equals("shm");
    Files.write(fileIn(folder), commands(spins ? POLLING : List.of()));
  }

  private static List<String> commands(List<String> polling) {
    return Stream.of(
            Stream.of("quiet"),
            LATE.stream().map(classes -> "CompileThresholdScaling," + classes + "::*,10.0"),
            EARLY.stream().map(classes -> "CompileThresholdScaling," + classes + "::*,0.1"),
            // After the others, as the last command that matches counts.
            polling.stream().map(methods -> "CompileThresholdScaling," + methods + ",20.0"),
            SCALED.entrySet().stream()
                .map(each -> "CompileThresholdScaling," + each.getKey() + "," + each.getValue()),
            Stream.concat(NOT_INLINED.stream(), LEFT_TO_C1.stream())
                .map(methods -> "dontinline," + methods),
            LEFT_TO_C1.stream().map(methods -> "MaxNodeLimit," + methods + ",1000"))
        .flatMap(Function.identity())
        .toList();
  }
}
