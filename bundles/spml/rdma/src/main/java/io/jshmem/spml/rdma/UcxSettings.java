package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import io.jshmem.spi.Job;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses the transports and devices that UCX may use. Settings are named without "UCX_". */
final class UcxSettings {
  private UcxSettings() {}

  /**
   * Returns whether the transport may start only with an RDMA card. Without a card UCX falls back
   * to its own tcp, which cannot encrypt. That is allowed only if the user has named rdma in {@code
   * spml}, and has either left tcp out or chosen UCX's transports.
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
    try (UcpContext context = new UcpContext(ucp, chosen(job), job.size(), false)) {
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

  /** Returns the settings of a PE that has this address in the rendezvous. */
  static Map<String, String> of(Ucp ucp, Job job, Optional<InetAddress> address) {
    Map<String, String> settings = chosen(job);
    if (needCard(job)) {
      // List no network interface, so that UCX cannot fall back to tcp for any peer.
      settings.put("NET_DEVICES", String.join(",", requireCards(ucp, job)));
    } else if (!settings.containsKey("NET_DEVICES") && System.getenv("UCX_NET_DEVICES") == null) {
      settings.put("NET_DEVICES", RdmaDevices.confinedTo(address));
    }
    // In its rendezvous protocol UCX sends replies of its own, and may abort if one fails.
    settings.put("RNDV_THRESH", "inf");
    // The read that completes a flush pushes only the writes of its own card to memory.
    settings.put("MAX_RMA_RAILS", "1");
    if (PinningLimit.ofThisProcess().isTight() && !RdmaDevices.activePorts().isEmpty()) {
      settings.put("ZCOPY_THRESH", "inf");
    }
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
