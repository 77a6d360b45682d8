package io.jshmem.spi;

import io.jshmem.PeerFailedException;
import java.util.concurrent.Executor;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A PE that has routes, as the components above {@code spml} see it. Implemented by the runtime;
 * thread-safe. Nothing here is collective, or blocks for another PE.
 */
@ProviderType
public interface Pe {
  /** Returns the job. */
  Job job();

  /** Returns the window on a PE's region, this PE's own included. It stays the same object. */
  Window window(int pe);

  /** Returns the waiting primitive. */
  Waits waits();

  /**
   * Returns an executor that starts each task at once on a platform thread. A virtual thread that
   * parks may not get a carrier again, so it hands over the steps that block while others wait.
   */
  Executor executor();

  /**
   * Returns the offset of zeroed bytes in this PE's private part, aligned to 128. What a component
   * reserves while it is being opened has the same offset on every PE, and can be used by them all
   * once any has its first call; anything later is this PE's affair.
   *
   * @throws io.jshmem.HeapExhaustedException if there is no room
   */
  long reserve(long bytes);

  /**
   * Returns whether a PE has left the job or died. Whatever it wrote before it left is visible
   * then.
   */
  boolean isGone(int pe);

  /** Returns whether a PE is gone because it has closed. No listener is told of that. */
  boolean hasLeft(int pe);

  /**
   * Returns the exception for a PE that is gone, while this one waits for something that needs it.
   */
  PeerFailedException gone(int pe, String waitingFor);

  /** Gives back what {@link #reserve} gave, once no PE writes to it. */
  void release(long offset, long bytes);

  /** Adds a listener, for as long as the job lasts. */
  void addListener(FailureListener listener);
}
