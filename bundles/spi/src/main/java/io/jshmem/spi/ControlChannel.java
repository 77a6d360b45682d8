package io.jshmem.spi;

import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Messages between the PEs' control threads, over the job's routes. Those from one PE to another
 * arrive once and in order, or else the job ends. The runtime implements it, for the control thread
 * alone. No call blocks.
 */
@ProviderType
public interface ControlChannel {
  /** A message and its sender. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and the receiver owns the bytes.
  record Received(int from, byte[] message) {}

  /** Sends a message to another PE. It stays queued while that PE is paused. */
  void send(int pe, byte[] message);

  /** Returns the next message that has arrived. */
  Optional<Received> receive();

  /**
   * Returns whether a PE's control thread still runs. Once this is false, {@link #receive} has all
   * that the PE had {@linkplain #isFlushed flushed}.
   */
  boolean isListening(int pe);

  /** Returns whether every message so far has reached its receiver, if that still listens. */
  boolean isFlushed();

  /** Returns whether so much is queued for some PE that the sender should wait. */
  boolean isCongested();
}
