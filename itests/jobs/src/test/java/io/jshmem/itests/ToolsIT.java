package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import io.jshmem.itests.programs.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tools around a job: completion, the doctor, a debugger and a recording. */
final class ToolsIT {
  @Test
  void bashCompletesAnOption() {
    String script =
        """
        source <("$@")
        compopt() { :; } # The real one needs a terminal.
        COMP_LINE='jshmem run --thr' COMP_WORDS=(jshmem run --thr) COMP_CWORD=2
        _complete_jshmem
        echo "${COMPREPLY[@]}"
        """;
    assertThat(Command.jshmem("completion").within("bash", "-c", script, "-").finish().good())
        .isEqualTo("--threads\n");
  }

  @Test
  void theDoctorSaysHowToMendWhatIsTooSmallOrMissing() {
    Command doctor =
        Command.jshmem(
                "doctor",
                "-n",
                "3",
                "-p",
                "memheap.size=1g",
                "-p",
                "spml.rdma.library=/no/libucp.so")
            .within(
                "unshare",
                "--map-root-user",
                "--mount",
                "bash",
                "-c",
                "mount -t tmpfs -o size=64m tmpfs /dev/shm && ulimit -l 64 && exec \"$@\"",
                "-");
    assertThat(Cluster.beside("", doctor).finish().out())
        .contains(
            "ok    JDK: " + Runtime.version(),
            "note  /dev/shm: 64 MiB free; 3 full heaps take 3072 MiB",
            "--shm-size",
            "Locked memory: 0 MiB allowed",
            "limits.conf",
            "note  UCX: missing",
            "libucx0",
            "RDMA devices: ");
  }

  @Test
  void onePeWaitsForADebuggerAndAnotherIsRecorded(@TempDir Path folder)
      throws IOException, IllegalConnectorArgumentsException {
    try (Command job =
        Command.job("-n 3 --tag-output --debug 1:0 --record 2", Programs.class, "describe")
            .within("sh", "-c", "cd \"$0\" && exec \"$@\"", folder.toString())
            .start()) {
      String listening = job.awaitLines(1).getFirst();
      assertThat(listening).startsWith("[1] Listening");
      attach(listening.replaceAll(".* ", "")).dispose();
      assertThat(job.finish().succeeded())
          .contains("[0] 0 of 3", "[1] 1 of 3", "[2] 2 of 3")
          .doesNotContain("Started recording");
    }
    try (Stream<Path> files = Files.list(folder)) {
      List<Path> recordings = files.toList();
      assertThat(recordings).singleElement().asString().matches(".*/pe-2-\\d+\\.jfr");
      assertThat(RecordingFile.readAllEvents(recordings.getFirst())).isNotEmpty();
    }
  }

  private static VirtualMachine attach(String port)
      throws IOException, IllegalConnectorArgumentsException {
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.name().endsWith("SocketAttach"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(port);
    return socket.attach(arguments);
  }
}
