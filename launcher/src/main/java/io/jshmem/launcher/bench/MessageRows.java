package io.jshmem.launcher.bench;

import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Shmem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** The rows of tagged messages, between PEs 0 and 1. */
final class MessageRows {
  private static final int WINDOW = 64;

  private final Stopwatch watch;
  private final Messages messages;
  private final int me;
  private final MemorySegment buffer = Arena.global().allocate(1 << 20, 64).fill((byte) 1);
  private final MemorySegment empty = buffer.asSlice(0, 0);
  private final MemorySegment[] slots = new MemorySegment[WINDOW];
  private final Request[] requests = new Request[WINDOW];

  MessageRows(Shmem shmem, Stopwatch watch) {
    this.watch = watch;
    this.messages = shmem.messages();
    this.me = shmem.myPe();
    Arrays.setAll(slots, slot -> buffer.asSlice(8L * slot, 8));
  }

  void run() {
    watch.row("message_8b", 2, 100_000, count -> roundTrips(count, buffer.asSlice(0, 8)));
    watch.row("message_4k", 2, 20_000, count -> roundTrips(count, buffer.asSlice(0, 4096)));
    watch.row("message_1m", 2, 200, count -> roundTrips(count, buffer));
    watch.row("message_window", 2, 5_000, this::windows);
  }

  private void roundTrips(long count, MemorySegment data) {
    for (long i = 0; i < count; i++) {
      if (me == 1) {
        messages.receive(0, 0, data);
      }
      messages.send(1 - me, 0, data);
      if (me == 0) {
        messages.receive(1, 0, data);
      }
    }
  }

  /** One operation is a window of non-blocking 8-byte messages, and an empty reply. */
  private void windows(long count) {
    for (long i = 0; i < count; i++) {
      for (int slot = 0; slot < WINDOW; slot++) {
        requests[slot] =
            me == 0
                ? messages.startSend(1, 1, slots[slot])
                : messages.startReceive(0, 1, slots[slot]);
      }
      Request.awaitAll(requests);
      if (me == 0) {
        messages.receive(1, 2, empty);
      } else {
        messages.send(0, 2, empty);
      }
    }
  }
}
