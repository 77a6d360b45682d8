package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.Job;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What UCX may use in a job, as settings that are named without "UCX_". */
final class UcxSettings {
  private UcxSettings() {}

  /**
   * Returns whether only a card will do. Without one UCX takes its own tcp, which cannot encrypt.
   * That is for users who have left no other network, or have told UCX what to use.
   */
  static boolean needCard(Job job) {
    boolean choseTransports =
        !job.get(RdmaComponent.TRANSPORTS).isEmpty() || System.getenv("UCX_TLS") != null;
    return !job.asksFor("spml", "rdma") || (job.asksFor("spml", "tcp") && !choseTransports);
  }

  /**
   * Returns the cards that UCX can use with the user's settings. An active port proves little: its
   * device file or its driver's library may be missing.
   *
   * @throws ShmemException if there is none
   */
  static List<String> requireCards(Ucp ucp, Job job) {
    try (UcpContext context = new UcpContext(ucp, chosen(job), job.size())) {
      List<String> cards = context.cards();
      if (cards.isEmpty()) {
        throw new ShmemException(
            "UCX can use none of the active RDMA ports "
                + RdmaDevices.activePorts()
                + "; it needs /dev/infiniband/uverbs*, the card's provider for libibverbs, and"
                + " transports and devices that include the card");
      }
      return cards;
    }
  }

  /** Returns those of a PE that meets the others at this address. */
  static Map<String, String> of(Ucp ucp, Job job, Optional<InetAddress> address) {
    Map<String, String> settings = chosen(job);
    if (needCard(job)) {
      // With no interface among them, a peer that no card reaches is not reached.
      settings.put("NET_DEVICES", String.join(",", requireCards(ucp, job)));
    } else if (!settings.containsKey("NET_DEVICES") && System.getenv("UCX_NET_DEVICES") == null) {
      settings.put("NET_DEVICES", RdmaDevices.confinedTo(address));
    }
    // A rendezvous has replies of UCX's own, whose failure it may not survive.
    settings.put("RNDV_THRESH", "inf");
    // The read that completes a flush pushes only the writes of its own card to memory.
    settings.put("MAX_RMA_RAILS", "1");
    return settings;
  }

  private static Map<String, String> chosen(Job job) {
    Map<String, String> settings = new HashMap<>();
    settings.put("TLS", job.get(RdmaComponent.TRANSPORTS));
    settings.put("NET_DEVICES", job.get(RdmaComponent.DEVICES));
    settings.values().removeIf(String::isEmpty);
    return settings;
  }
}
