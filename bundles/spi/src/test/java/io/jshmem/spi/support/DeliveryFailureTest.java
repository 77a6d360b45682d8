package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

final class DeliveryFailureTest {
  private final DeliveryFailure failure = new DeliveryFailure();

  @Test
  void theCallerIsToldOnce() {
    Error error = new OutOfMemoryError();
    failure.set(error, Thread.currentThread());
    assertThatThrownBy(failure::report).isSameAs(error);
    assertThat(failure.isSet()).isFalse();
    failure.report();
  }

  @Test
  void anotherThreadIsNotTold() {
    failure.set(new IllegalStateException(), Thread.ofPlatform().unstarted(() -> {}));
    failure.report();
    assertThat(failure.isSet()).isFalse();
  }
}
