package io.jshmem.launcher.run;

import java.util.List;
import java.util.stream.Stream;

/** An option for the JVM of one PE, through which a tool looks into it. */
public record Probe(int pe, String jvmOption) {
  /** Has the JVM wait for a debugger. On loopback, since a debugger can run any code. */
  public static Probe debugger(int pe, int port) {
    return new Probe(
        pe, "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + port);
  }

  /**
   * Has the JVM make a flight recording. The process id in its name spares those of earlier runs.
   */
  public static List<Probe> recording(int pe) {
    return Stream.of(
            "-XX:StartFlightRecording=settings=profile,filename=pe-" + pe + "-%p.jfr",
            // Which names the file, and would else do so amid the program's output.
            "-Xlog:jfr+startup=off",
            "-Xlog:jfr+startup=info:stderr:none")
        .map(option -> new Probe(pe, option))
        .toList();
  }
}
