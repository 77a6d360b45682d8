package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.rdma.OneSided;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The rdma transport over real verbs, in an emulated guest with a software RoCE device. */
@Tag("system")
final class SoftRoceIT {
  private static final int LIMIT_SECONDS = 900;

  @Test
  @Timeout(LIMIT_SECONDS + 120)
  void tourRunsAndPutsAndGetsAreOneSided(@TempDir Path classes) {
    requireGuest();
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "-cp",
                    Command.LAUNCHER_JAR.toString(),
                    "-d",
                    classes.toString(),
                    Cluster.TOUR))
        .isZero();

    // Nobody names the transport: the device alone makes it a candidate.
    String options = "-n 2 -p spml=^shm" + (Command.THOROUGH ? "" : " --threads");
    String output =
        Command.of(
                "-cp",
                Command.PROGRAMS + File.pathSeparator + classes,
                OneSided.class.getName(),
                "Tour")
            .within(options.split(" ", -1))
            .within("itests/softroce-vm", "bin/jshmem", "run", "-J", "-XX:TieredStopAtLevel=1")
            .env("SOFTROCE_TIMEOUT", Integer.toString(LIMIT_SECONDS))
            .env("UCX_TLS", "rc_verbs,ud_verbs")
            .env("UCX_UD_VERBS_ETH_DGID_CHECK", "n")
            .env("UCX_RC_VERBS_RETRY_COUNT", "5")
            .env("UCX_RC_VERBS_TIMEOUT", "100ms")
            .finish(Duration.ofSeconds(LIMIT_SECONDS + 100))
            .succeeded();

    assertThat(output).contains("tour ok 2\n");
    Matcher counts =
        Pattern.compile("over rdma operations (\\d+) packets (\\d+) receives (\\d+)")
            .matcher(output);
    assertThat(counts.find()).as(output).isTrue();
    long operations = Long.parseLong(counts.group(1));
    assertThat(Long.parseLong(counts.group(2))).as("packets").isGreaterThan(operations);
    assertThat(Long.parseLong(counts.group(3))).as("two-sided ones").isLessThan(operations / 10);
  }

  @Test
  @Tag("thorough")
  @Timeout(2 * LIMIT_SECONDS + 120)
  void aCardIsUsedOnlyWhereItIsTrustedAndUsableAndServesAStoreAndSurvivesADeath() {
    requireGuest();
    assertThat(
            Command.of("itests/softroce-vm", "bash", Cluster.resource("cards.sh"), Command.PROGRAMS)
                .env("SOFTROCE_TIMEOUT", Integer.toString(2 * LIMIT_SECONDS))
                .finish(Duration.ofSeconds(2 * LIMIT_SECONDS + 100))
                .succeeded())
        .containsOnlyOnce("rdma could link the hosts")
        .contains("untrusted: tcp 42", "\ntrusted: rdma 42", "survived")
        .containsPattern("spml/rdma .*cannot run: UCX can use none");
  }

  /** With {@code -Ducx.prefix=FOLDER}, also with the UCX that is installed there. */
  @Test
  @Tag("thorough")
  @Timeout(2 * LIMIT_SECONDS + 120)
  void putsAndGetsCompleteWhileTheTargetIsStoppedEvenUnderAnOrdinaryLimit() {
    requireGuest();
    String prefix = System.getProperty("ucx.prefix", "");
    String output =
        Command.of(
                "itests/softroce-vm",
                "bash",
                Cluster.resource("stopped.sh"),
                Command.PROGRAMS,
                prefix)
            .env("SOFTROCE_TIMEOUT", Integer.toString(2 * LIMIT_SECONDS))
            .finish(Duration.ofSeconds(2 * LIMIT_SECONDS + 100))
            .succeeded();
    assertThat(output.lines().filter(line -> line.startsWith("done in state T")))
        .hasSize(prefix.isEmpty() ? 2 : 4);
    assertThat(output).contains("the network card reaches only", "raise ulimit -l from 8192 KiB");
  }

  private static void requireGuest() {
    Command.requireTool(
        "the packages that itests/softroce-vm names",
        "sh",
        "-c",
        "dpkg -s libucx0 qemu-system-x86 busybox-static cpio kmod iproute2 ibverbs-providers");
    // The guest is some thirty times slower, so all that can be is done out here.
    Command.jshmem("info").finish().good();
  }
}
