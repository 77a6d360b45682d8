package io.jshmem.spml.tcp;

import io.jshmem.spi.Region;
import io.jshmem.spi.WordBatch;
import io.jshmem.spi.support.Words;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * The target's side of one route. It outlives connections, and applies each frame exactly once and
 * in order. Guarded by the reactor's lock.
 */
final class ServerSession {
  private final Region region;
  private final MemorySegment memory;
  private final long number;
  private final SessionState state;
  private @Nullable TcpConnection connection;
  private long applied;
  private boolean wakes;
  private boolean forcesWake;

  ServerSession(Region region, long number, long stateOffset) {
    this.number = number;
    this.region = region;
    this.memory = region.memory();
    this.state = new SessionState(memory, stateOffset);
  }

  long number() {
    return number;
  }

  SessionState state() {
    return state;
  }

  long applied() {
    return applied;
  }

  /** Moves the session to another connection, or to none, and closes its present one. */
  void attach(@Nullable TcpConnection next) {
    if (connection != null) {
      connection.fail(new IOException("the source has given this connection up"));
    }
    connection = next;
  }

  /** Applies the complete frames that have arrived. Returns false if the responses have no room. */
  boolean serve(ReceiveBuffer in, ResponseBuffer out) throws IOException {
    try {
      if (!state.begin()) {
        throw new IOException("the source has moved to another route");
      }
      return applyAll(in, out);
    } finally {
      commit();
    }
  }

  /** Takes the frames of a {@link Piggyback}, and applies those that are next. */
  void applyCopies(ReceiveBuffer in, int bytes) throws ProtocolException {
    try {
      boolean isOpen = state.begin();
      for (int left = bytes; left > 0; ) {
        long head = left < Frame.HEADER_BYTES ? 0 : in.longAt(Frame.HEAD);
        long offset = left < Frame.HEADER_BYTES ? 0 : in.longAt(Frame.OFFSET);
        Frame.check(head, offset, memory.byteSize());
        if (Frame.kind(head) >= Frame.GET || Frame.bytes(head) > left) {
          throw new ProtocolException("a response carries a request, or a part of a frame");
        }
        if (isOpen && in.longAt(Frame.SEQUENCE) == applied + 1) {
          write(head, offset, in);
          applied++;
        }
        in.skip(Frame.bytes(head));
        left -= Frame.bytes(head);
      }
    } finally {
      commit();
    }
  }

  private void commit() {
    state.commit(applied);
    if (wakes) {
      region.wake(forcesWake);
      wakes = false;
      forcesWake = false;
    }
  }

  private boolean applyAll(ReceiveBuffer in, ResponseBuffer out) throws IOException {
    while (in.has(Frame.HEADER_BYTES)) {
      long head = in.longAt(Frame.HEAD);
      long offset = in.longAt(Frame.OFFSET);
      Frame.check(head, offset, memory.byteSize());
      int bytes = Frame.bytes(head);
      if (!in.has(bytes)) {
        break;
      }
      boolean hasResponse = Frame.kind(head) >= Frame.GET;
      if (hasResponse && out.isFull()) {
        return false;
      }
      long sequence = in.longAt(Frame.SEQUENCE);
      // Frames are numbered from 1 and applied in order, so the others are retransmissions.
      if (sequence > applied || sequence < 1) {
        if (sequence != applied + 1) {
          throw new ProtocolException("frame " + sequence + " came after frame " + applied);
        }
        write(head, offset, in);
        applied = sequence;
      }
      if (hasResponse) {
        respond(head, offset, sequence, in, out);
      }
      in.skip(bytes);
    }
    return true;
  }

  /** Does the part of a frame that a retransmission must not repeat. */
  private void write(long head, long offset, ReceiveBuffer in) throws ProtocolException {
    switch (Frame.kind(head)) {
      case Frame.PUT -> {
        // A fence sends nothing, so every write is ordered after the one before.
        VarHandle.releaseFence();
        in.copy(Frame.HEADER_BYTES, memory, offset, Frame.length(head));
      }
      case Frame.STORE -> Words.store(memory, offset, Frame.width(head), in.longAt(Frame.OPERAND));
      case Frame.UPDATE -> atomic(head, offset, in);
      case Frame.FETCH -> state.keepResult(Frame.slot(head), atomic(head, offset, in));
      case Frame.WRITES -> Words.write(memory, batch(head, in));
      case Frame.WAKE -> {
        wakes = true;
        forcesWake |= Frame.width(head) != 0;
      }
      default -> {}
    }
  }

  /**
   * Responds to a frame. A retransmitted read is performed again, and may see writes that were
   * issued after it. That is allowed: the read was not complete then, and a fence orders only
   * writes.
   */
  private void respond(long head, long offset, long sequence, ReceiveBuffer in, ResponseBuffer out)
      throws IOException {
    // An acknowledgement promises that all PEs see the writes, and a read must not pass them.
    VarHandle.fullFence();
    switch (Frame.kind(head)) {
      case Frame.GET -> out.respond(sequence, memory.asSlice(offset, Frame.length(head)));
      case Frame.LOAD -> out.respond(sequence, Words.load(memory, offset, Frame.width(head)));
      case Frame.FETCH -> out.respond(sequence, state.result(Frame.slot(head)));
      case Frame.LOADS -> {
        WordBatch batch = batch(head, in);
        Words.read(memory, batch, out.respondWith(sequence, batch.count() * Long.BYTES));
      }
      default -> out.respond(sequence);
    }
  }

  private WordBatch batch(long head, ReceiveBuffer in) throws ProtocolException {
    WordBatch batch = new WordBatch(in.slice(Frame.HEADER_BYTES, Frame.length(head)));
    if (!batch.fits(memory.byteSize()) || batch.isLoads() != (Frame.kind(head) == Frame.LOADS)) {
      throw new ProtocolException("a batch of words is malformed, or outside the region");
    }
    return batch;
  }

  private long atomic(long head, long offset, ReceiveBuffer in) {
    return Words.atomic(
        memory,
        Frame.operation(head),
        offset,
        Frame.width(head),
        in.longAt(Frame.OPERAND),
        in.longAt(Frame.EXPECTED));
  }
}
