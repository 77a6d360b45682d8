package io.jshmem.runtime.lock;

import io.jshmem.spi.Window;
import java.util.function.LongSupplier;

/**
 * Issues one lock's fencing tokens. The job's log hands out rising ranges, and a counter on the
 * lock's home counts within the current range. Only the holder draws a token and writes the
 * counter.
 *
 * @param ranges blocks for the log, and returns a token above all that any lock has issued
 */
record FencingTokens(LongSupplier ranges, LockLayout layout) {
  long draw(Window home) {
    long token = home.fetchAdd(layout.nextToken(), 1);
    // A holder may increment the counter and then die. Half of each range stays unused, so that the
    // counter never runs into the next range, which may belong to another lock or be older.
    if (token >= Locks.TOKEN_RANGE && token % Locks.TOKEN_RANGE < Locks.TOKEN_RANGE / 2) {
      return token;
    }
    home.swap(layout.nextToken(), 0);
    long first = ranges.getAsLong();
    // A swap rather than a store: the token may be used only once the home has confirmed the write.
    home.swap(layout.nextToken(), first + 1);
    return first;
  }
}
