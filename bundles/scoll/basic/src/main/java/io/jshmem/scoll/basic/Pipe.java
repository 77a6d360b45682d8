package io.jshmem.scoll.basic;

import io.jshmem.spi.Group;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;

/**
 * Moves any amount of data to one member while taking some from another, in chunks through the
 * receiver's inbox. A sender puts a chunk only once it is allowed, so one inbox serves all senders.
 */
final class Pipe {
  private final Group group;
  private final TeamLayout layout;
  private final Attendance attendance;
  private final int rank;
  private final Window own;
  private final long base;

  // The chunks of earlier transfers, by member. The shared counters only ever rise.
  private final long[] sent;
  private final long[] taken;

  Pipe(Group group, Attendance attendance) {
    this.group = group;
    this.layout = new TeamLayout(group.size());
    this.attendance = attendance;
    this.rank = group.rank();
    this.own = attendance.window(rank);
    this.base = group.offset(rank);
    this.sent = new long[group.size()];
    this.taken = new long[group.size()];
  }

  void send(int to, MemorySegment data) {
    exchange(to, data, to, MemorySegment.NULL);
  }

  void receive(int from, MemorySegment into) {
    exchange(from, MemorySegment.NULL, from, into);
  }

  /** Sends and receives at once. The two segments are apart, and either may be empty. */
  void exchange(int to, MemorySegment data, int from, MemorySegment into) {
    long toSend = Math.ceilDiv(data.byteSize(), TeamLayout.CHUNK_BYTES);
    long toTake = Math.ceilDiv(into.byteSize(), TeamLayout.CHUNK_BYTES);
    long allowed = base + layout.allowedBy(to);
    long filled = base + layout.filledBy(from);
    if (toTake > 0) {
      allow(from, Math.min(toTake, TeamLayout.CHUNKS));
    }
    for (long out = 0, in = 0; out < toSend || in < toTake; ) {
      long nextOut = out < toSend ? sent[to] + out + 1 : Long.MAX_VALUE;
      long nextIn = in < toTake ? taken[from] + in + 1 : Long.MAX_VALUE;
      attendance.awaitEither(to, allowed, nextOut, from, filled, nextIn);
      if (own.load(allowed) >= nextOut) {
        Window receiver = attendance.window(to);
        receiver.put(group.offset(to) + layout.chunk(out), data, start(out), length(data, out));
        receiver.publish(group.offset(to) + layout.filledBy(rank), nextOut);
        receiver.wake();
        out++;
      }
      if (own.load(filled) >= nextIn) {
        own.get(base + layout.chunk(in), into, start(in), length(into, in));
        in++;
        if (in + TeamLayout.CHUNKS <= toTake) {
          allow(from, in + TeamLayout.CHUNKS);
        }
      }
    }
    sent[to] += toSend;
    taken[from] += toTake;
  }

  private void allow(int from, long chunks) {
    Window sender = attendance.window(from);
    sender.publish(group.offset(from) + layout.allowedBy(rank), taken[from] + chunks);
    sender.wake();
  }

  private static long start(long chunk) {
    return chunk * TeamLayout.CHUNK_BYTES;
  }

  private static long length(MemorySegment data, long chunk) {
    return Math.min(TeamLayout.CHUNK_BYTES, data.byteSize() - start(chunk));
  }
}
