package io.jshmem.launcher.run;

import java.util.List;
import java.util.stream.Stream;

/** A JVM option for one PE alone, which attaches a debugger or the Flight Recorder. */
public record PeJvmOption(int pe, String jvmOption) {
  /** Makes the JVM wait for a debugger. It listens on loopback, as a debugger can run any code. */
  public static PeJvmOption debugger(int pe, int port) {
    return new PeJvmOption(
        pe, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + port);
  }

  /** Makes the JVM write a flight recording, named by process id so that it overwrites no other. */
  public static List<PeJvmOption> recording(int pe) {
    return Stream.of(
            "-XX:StartFlightRecording=settings=profile,filename=pe-" + pe + "-%p.jfr",
            // Its start-up message would go to the program's output, wherever else it is sent.
            "-Xlog:jfr+startup=off")
        .map(option -> new PeJvmOption(pe, option))
        .toList();
  }
}
