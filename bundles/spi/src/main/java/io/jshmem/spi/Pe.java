package io.jshmem.spi;

import io.jshmem.PeerFailedException;
import java.util.concurrent.Executor;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The local PE, as the frameworks above {@code spml} see it. The runtime implements it.
 * Thread-safe, and no call blocks for another PE.
 */
@ProviderType
public interface Pe {
  Job job();

  /** Returns the window on any PE's region. It is the same object every time. */
  Window window(int pe);

  Waits waits();

  /**
   * Returns an executor that starts each task at once on a platform thread. A virtual thread that
   * parks may not get a carrier again, so it must run here any blocking step that others wait for.
   */
  Executor executor();

  /**
   * Reserves zeroed bytes in this PE's private part, and returns their offset, aligned to 128. What
   * a component reserves while it is being opened has the same offset on every PE, and peers may
   * use it from the component's first call on. Later reservations are local.
   *
   * @throws io.jshmem.HeapExhaustedException if there is no room
   */
  long reserve(long bytes);

  /** Returns whether a PE has left the job or died. If it left, all its writes are visible. */
  boolean isGone(int pe);

  /** Returns whether a PE has left in an orderly way. Listeners are not told of that. */
  boolean hasLeft(int pe);

  /** Returns the exception to throw when a wait needs a PE that is gone. */
  PeerFailedException gone(int pe, String waitingFor);

  /** Gives back what {@link #reserve} gave, once no PE writes to it. */
  void release(long offset, long bytes);

  /** Adds a listener, for as long as the job lasts. */
  void addListener(FailureListener listener);
}
