package io.jshmem.spml.tcp;

import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * Sends copies of small frames among the responses of the connection that their target has opened.
 * Each direction has its own connection, so two PEs that answer each other would otherwise make the
 * kernel send bare acknowledgements, which adds half to a round trip.
 *
 * <p>Nothing relies on a copy. The frames stay in their queue and follow with the next that needs
 * the session's own connection, where the target skips them like any retransmission. Guarded by the
 * reactor's lock.
 */
record Piggyback(
    TcpServer server, TcpPeer target, TcpHandshake.Hello hello, RetransmitQueue queue) {
  // After a response's header, whose second word is the size of the frames: their session.
  private static final int START = Response.HEADER_BYTES;
  private static final int SESSION = START + 8;
  private static final int INCARNATION = SESSION + 8;
  private static final int INDEX = INCARNATION + 8;
  private static final int FRAMES = INDEX + 8;

  private static final int MAX_BYTES = 8 << 10;

  /** It bounds what the next frame on the session's own connection must wait for. */
  private static final int MAX_UNACKNOWLEDGED_BYTES = 32 << 10;

  /**
   * Returns whether it has sent the new frames. Of two PEs, the one with the higher number does.
   */
  boolean trySend() {
    SendBuffer buffer = queue.buffer;
    long bytes = buffer.newBytes();
    if (bytes == 0
        || bytes > MAX_BYTES
        || hello.slot().source() < target.pe()
        || queue.awaitsResponse()
        || buffer.borrowed.oldest() != null) {
      return false;
    }
    ServerConnection carrier = server.connectionFrom(target);
    if (carrier == null || !carrier.canCarry()) {
      return false;
    }
    if (buffer.hasSent() || buffer.end() - buffer.start() > MAX_UNACKNOWLEDGED_BYTES) {
      // A copy could overtake the frames that were sent, so it must wait for their acknowledgement.
      queue.sync();
      return false;
    }
    SessionSlot slot = hello.slot();
    ByteBuffer out = carrier.out.reserve(FRAMES + (int) bytes);
    out.putLong(Response.PIGGYBACK).putLong(bytes).putLong(slot.start()).putLong(hello.session());
    buffer.copyNewTo(out.putLong(slot.incarnation()).putLong(slot.index()));
    carrier.flush();
    return true;
  }

  /** Applies the frames that this session's target has sent. Returns false if some are missing. */
  boolean receive(ReceiveBuffer in) throws ProtocolException {
    long bytes = in.longAt(Response.SEQUENCE);
    if (bytes <= 0 || bytes > MAX_BYTES) {
      throw new ProtocolException("a response says that it carries " + bytes + " bytes of frames");
    }
    if (!in.has(FRAMES + (int) bytes)) {
      return false;
    }
    SessionSlot slot =
        new SessionSlot(
            target.pe(), (int) in.longAt(INCARNATION), in.longAt(START), (int) in.longAt(INDEX));
    ServerSession session = server.openSession(slot, in.longAt(SESSION));
    in.skip(FRAMES);
    if (session == null) {
      in.skip((int) bytes);
    } else {
      session.applyCopies(in, (int) bytes);
    }
    return true;
  }
}
