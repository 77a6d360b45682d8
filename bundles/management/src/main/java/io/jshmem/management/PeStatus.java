package io.jshmem.management;

import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;

/** What one PE is doing at one moment. */
record PeStatus(
    int pe,
    boolean hasLeft,
    boolean hasMajority,
    long pid,
    String spml,
    String atomic,
    long swaps,
    long failovers,
    List<Link> links,
    List<WaitEngine.WaitInfo> waits)
    implements StatusReply {
  /** The route to one peer, and the traffic to that peer over all routes so far. */
  record Link(int pe, String transport, TrafficCounters.Counts counts) {}

  static PeStatus read(Decoder in) {
    return new PeStatus(
        in.getInt(),
        in.getBoolean(),
        in.getBoolean(),
        in.getLong(),
        in.getText(),
        in.getText(),
        in.getLong(),
        in.getLong(),
        in.getAll(
            () ->
                new Link(
                    in.getInt(),
                    in.getText(),
                    new TrafficCounters.Counts(
                        in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong()))),
        in.getAll(
            () ->
                new WaitEngine.WaitInfo(
                    in.getText(), Double.longBitsToDouble(in.getLong()), in.getText())));
  }

  Encoder write(Encoder out) {
    out.putInt(pe)
        .putBoolean(hasLeft)
        .putBoolean(hasMajority)
        .putLong(pid)
        .putText(spml)
        .putText(atomic)
        .putLong(swaps)
        .putLong(failovers);
    out.putAll(
        links,
        link ->
            out.putInt(link.pe)
                .putText(link.transport)
                .putLong(link.counts.puts())
                .putLong(link.counts.bytesPut())
                .putLong(link.counts.gets())
                .putLong(link.counts.bytesGot())
                .putLong(link.counts.atomics()));
    return out.putAll(
        waits,
        wait ->
            out.putText(wait.thread())
                .putLong(Double.doubleToLongBits(wait.seconds()))
                .putText(wait.subject()));
  }

  @Override
  public String state() {
    if (hasLeft) {
      return "has left";
    }
    return !hasMajority ? "has no majority" : waits.isEmpty() ? "running" : "waiting";
  }
}
