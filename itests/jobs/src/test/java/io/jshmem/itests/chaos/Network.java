package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The hosts of cluster.sh, for a program that runs in it with {@code CLUSTER_KEEP_ROOT}. It makes
 * them drop packets without a word, as a dead switch or a wrong firewall rule does.
 */
public final class Network {
  private final Set<String> filtered = new LinkedHashSet<>();

  /** Returns the words that run a command on a host, in the process that they start. */
  public static List<String> enter(String host) throws IOException {
    String sshd = Files.readString(Path.of("/run/sshd-" + host)).strip();
    return List.of(
        "nsenter",
        "--target",
        sshd,
        "--user",
        "--net",
        "--mount",
        "--uts",
        "--preserve-credentials");
  }

  /** Drops what two hosts send each other. */
  public void cut(String one, String other) throws IOException, InterruptedException {
    dropFrom(one, other);
    dropFrom(other, one);
  }

  /** Drops what one host sends to another. The way back stays open. */
  public void dropFrom(String sender, String receiver) throws IOException, InterruptedException {
    drop(receiver, "ip saddr " + sender);
  }

  /** Drops what other hosts send to some ports of a host. */
  public void deafen(String host, String ports) throws IOException, InterruptedException {
    drop(host, "iifname eth0 tcp dport " + ports);
  }

  public void heal() throws IOException, InterruptedException {
    for (String host : filtered) {
      nft(host, "delete table ip faults");
    }
    filtered.clear();
  }

  private void drop(String host, String match) throws IOException, InterruptedException {
    filtered.add(host);
    nft(
        host,
        "add table ip faults; add chain ip faults in { type filter hook input priority 0; };"
            + " add rule ip faults in "
            + match
            + " drop");
  }

  private static void nft(String host, String rules) throws IOException, InterruptedException {
    Process nft =
        new ProcessBuilder("nsenter", "--net=/run/netns/" + host, "nft", rules).inheritIO().start();
    assertThat(nft.waitFor()).as(rules).isZero();
  }
}
