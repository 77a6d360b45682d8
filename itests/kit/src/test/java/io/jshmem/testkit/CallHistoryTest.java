package io.jshmem.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.testkit.CallHistory.Call;
import io.jshmem.testkit.CallHistory.Operation;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

final class CallHistoryTest {
  private final CallHistory history = new CallHistory();

  @Test
  void aReadDuringAWriteMaySeeEitherValueButNeverGoesBack() {
    add(Operation.SWAP, 7, 0, 0, 10);
    add(Operation.GET, 0, 0, 1, 2);
    add(Operation.GET, 0, 7, 3, 4);
    assertThat(history.firstViolation()).isEmpty();
    Call stale = add(Operation.GET, 0, 0, 5, 6);
    assertThat(history.firstViolation()).contains(stale);
  }

  @Test
  void aCallWithNoResultTakesEffectAtMostOnceAndByItsEnd() {
    history.add(new Call("it", Operation.ADD, 1, 0, OptionalLong.empty(), 0, 5));
    add(Operation.GET, 0, 0, 6, 7);
    assertThat(history.firstViolation()).isEmpty();
    Call late = add(Operation.GET, 0, 1, 8, 9);
    assertThat(history.firstViolation()).contains(late);
  }

  @Test
  void aQueueGivesEachElementOnceAndInOrder() {
    add(Operation.OFFER, 1, 1, 0, 1);
    add(Operation.OFFER, 2, 1, 2, 3);
    add(Operation.POLL, 0, 2, 4, 7);
    add(Operation.POLL, 0, 1, 5, 6);
    assertThat(history.firstViolation()).isEmpty();
    Call doubled = add(Operation.POLL, 0, 2, 8, 9);
    assertThat(history.firstViolation()).contains(doubled);
  }

  private Call add(Operation operation, long argument, long result, long start, long end) {
    Call call = new Call("it", operation, argument, 0, OptionalLong.of(result), start, end);
    history.add(call);
    return call;
  }
}
