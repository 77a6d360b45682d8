package io.jshmem.runtime.lock;

import static io.jshmem.runtime.lock.Locks.TOKEN_RANGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.Window;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

final class FencingTokensTest {
  private final AtomicLong counter = new AtomicLong();
  private final AtomicLong lastRange = new AtomicLong();
  private final FencingTokens tokens =
      new FencingTokens(() -> lastRange.addAndGet(TOKEN_RANGE), new LockLayout(0));
  private final Window home =
      (Window)
          Proxy.newProxyInstance(
              Window.class.getClassLoader(),
              new Class<?>[] {Window.class},
              (_, method, arguments) ->
                  switch (method.getName()) {
                    case "fetchAdd" -> counter.getAndAdd((long) arguments[1]);
                    case "swap" -> counter.getAndSet((long) arguments[1]);
                    default -> throw new UnsupportedOperationException(method.getName());
                  });

  @Test
  void onlyTheFirstTokenAsksTheLog() {
    assertThat(tokens.draw(home)).isEqualTo(TOKEN_RANGE);
    assertThat(tokens.draw(home)).isEqualTo(TOKEN_RANGE + 1);
    assertThat(lastRange).hasValue(TOKEN_RANGE);
  }

  @Test
  void aHalfSpentRangeIsFollowedByOneAboveThoseOfOtherLocks() {
    counter.set(TOKEN_RANGE + TOKEN_RANGE / 2 - 1);
    lastRange.set(5 * TOKEN_RANGE);
    assertThat(tokens.draw(home)).isEqualTo(TOKEN_RANGE + TOKEN_RANGE / 2 - 1);
    assertThat(tokens.draw(home)).isEqualTo(6 * TOKEN_RANGE);
    assertThat(tokens.draw(home)).isEqualTo(6 * TOKEN_RANGE + 1);
  }

  @Test
  void aHolderThatDiedBeforeItHadARangeLeavesNoLowToken() {
    counter.set(1);
    assertThat(tokens.draw(home)).isEqualTo(TOKEN_RANGE);
  }

  @Test
  void refusalsByTheLogNeverCountIntoTheNextRange() {
    counter.set(2 * TOKEN_RANGE - 1);
    lastRange.set(5 * TOKEN_RANGE);
    FencingTokens refused =
        new FencingTokens(
            () -> {
              throw new IllegalStateException("no majority");
            },
            new LockLayout(0));
    assertThatThrownBy(() -> refused.draw(home)).hasMessage("no majority");
    assertThat(tokens.draw(home)).isEqualTo(6 * TOKEN_RANGE);
  }
}
