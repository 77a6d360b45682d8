package io.jshmem.launcher.cli;

import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.PeJvmOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that attach a debugger or the Flight Recorder to one PE. */
final class DiagnosticOptions {
  private static final String USUAL_PORT = "5005";

  @Option(
      names = "--debug",
      paramLabel = "PE[:PORT]",
      description =
          "That PE waits for a debugger on loopback, at port " + USUAL_PORT + " unless given.")
  private @Nullable String debugged;

  @Option(
      names = "--record",
      paramLabel = "PE",
      description = "That PE writes a flight recording into the current folder.")
  private @Nullable Integer recorded;

  boolean waitsForDebugger() {
    return debugged != null;
  }

  /** Takes the job's size, or 0 if that is not known. */
  List<PeJvmOption> peJvmOptions(int pes) {
    List<PeJvmOption> options = new ArrayList<>();
    if (debugged != null) {
      Matcher parts = Pattern.compile("(\\d{1,9})(?::(\\d{1,5}))?").matcher(debugged.strip());
      int port =
          parts.matches()
              ? Integer.parseInt(parts.group(2) == null ? USUAL_PORT : parts.group(2))
              : -1;
      if (port < 0 || port > 0xffff) {
        throw new LaunchException(
            "--debug takes PE or PE:PORT, with a port up to 65535, not '" + debugged + "'");
      }
      options.add(PeJvmOption.debugger(existing(Integer.parseInt(parts.group(1)), pes), port));
    }
    if (recorded != null) {
      options.addAll(PeJvmOption.recording(existing(recorded, pes)));
    }
    return options;
  }

  private static int existing(int pe, int pes) {
    if (pe < 0 || (pes > 0 && pe >= pes)) {
      throw new LaunchException(
          "there is no PE "
              + pe
              + " to attach to; the numbers start at 0 and stay below the job's size");
    }
    return pe;
  }
}
