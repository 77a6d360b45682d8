package io.jshmem.runtime.lock;

import io.jshmem.spi.Window;
import java.util.function.LongSupplier;

/**
 * Draws one lock's fencing tokens. The job's log hands out ranges that only rise, and the lock's
 * home counts within the present one. Only the holder draws, so nothing else writes the counter.
 */
record FencingTokens(LongSupplier ranges, LockLayout layout) {
  long draw(Window home) {
    long token = home.fetchAdd(layout.nextToken(), 1);
    // A holder may count and then die. Half of the range is spare, so that the count never runs
    // into the next range, which may be another lock's or an older one's.
    if (token >= Locks.TOKEN_RANGE && token % Locks.TOKEN_RANGE < Locks.TOKEN_RANGE / 2) {
      return token;
    }
    home.swap(layout.nextToken(), 0);
    long first = drawFromLog();
    // A swap and not a store: the token may be used only once the home has surely accepted it.
    home.swap(layout.nextToken(), first + 1);
    return first;
  }

  /** Returns a token above all that any lock has given out. Blocks for a round of the log. */
  long drawFromLog() {
    return ranges.getAsLong();
  }
}
