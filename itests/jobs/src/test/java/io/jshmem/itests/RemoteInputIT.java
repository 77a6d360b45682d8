package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ProcessPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With {@code --hosts}, the launcher takes no more of its input than a local PE 0 would. */
final class RemoteInputIT {
  @TempDir Path folder;

  @Test
  void whatTheProgramAndItsChildDoNotReadStaysForTheNextCommand() throws IOException {
    String input = "first\nsecond\n" + "x".repeat(20_000);
    // A shell reads byte by byte, and System.in a buffer of 8192.
    int left = input.length() - "first\n".length() - 8192;
    assertThat(thenCountTheRest("peek-then-child-then-line").input(input).finish().good().lines())
        .containsExactly("" + input.length(), "first", "second", "" + left);
  }

  @Test
  void aProgramThatReadsTheDescriptorItselfGetsAll() throws IOException {
    assertThat(thenCountTheRest("descriptor").input("x".repeat(3_000_000)).finish().good().lines())
        .containsExactly("3000000", "0");
  }

  @Test
  void aJobThatReadsNothingIsNotStoppedInATerminalsBackground() throws IOException {
    Command.requireTool("script", "script", "--version");
    // With job control, wait also returns when the job is stopped, and gives 149 for SIGTTIN.
    Path shell =
        Files.writeString(
            folder.resolve("shell"),
            "set -m; \"$@\" & wait $!; echo status $?; kill -KILL -- -$! 2>/dev/null; exit 0");
    assertThat(
            job("nothing")
                .within("bash", "-c", "script -qc \"bash ${*@Q}\" /dev/null", "-", shell.toString())
                .env("SHELL", "/bin/bash")
                .finish()
                .good())
        .contains("status 0");
  }

  private Command thenCountTheRest(String program) throws IOException {
    return job(program).within("sh", "-c", "\"$@\" && cat | wc -c", "-");
  }

  private Command job(String program) throws IOException {
    Path ssh = Files.writeString(folder.resolve("ssh"), "#!/bin/sh\nshift\nexec sh -c \"$*\"\n");
    Files.setPosixFilePermissions(ssh, PosixFilePermissions.fromString("rwx------"));
    return Command.job("--hosts localhost --ssh " + ssh, ProcessPrograms.class, program);
  }
}
