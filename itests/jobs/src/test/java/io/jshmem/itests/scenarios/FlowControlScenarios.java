package io.jshmem.itests.scenarios;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Message;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Messages past what a receiver holds, which stay with their senders. */
public final class FlowControlScenarios extends Scenarios {
  /** More small messages than fit a receiver's window. */
  private static final int MANY = 6000;

  @Scenario
  void allSendToAllAtOnce() {
    int count = MANY / Math.max(1, pes / 2);
    List<Request[]> sends = IntStream.range(0, pes).mapToObj(pe -> startSends(pe, count)).toList();
    int[] expected = new int[pes];
    for (int i = 0; i < count * pes; i++) {
      Status status = shmem.messages().receive(ANY_SOURCE, ANY_TAG, longs(0));
      assertThat(status.tag()).isEqualTo(expected[status.source()]++);
    }
    sends.forEach(Request::awaitAll);
  }

  @Scenario
  void probesClaimsAndCancelsReachHeldMessages() {
    Messages messages = shmem.messages();
    Request[] sends = startSends(next, MANY);
    assertThat(messages.probe(previous, MANY - 1).tag()).isEqualTo(MANY - 1);
    while (messages.probe(ANY_SOURCE, MANY - 2, Duration.ZERO).isEmpty()) {
      Thread.yield();
    }
    Optional<Message> claimed = Optional.empty();
    while (claimed.isEmpty()) {
      claimed = messages.claim(previous, MANY - 2, Duration.ZERO);
    }
    assertThat(claimed.get().receive(longs(0)).tag()).isEqualTo(MANY - 2);
    shmem.barrierAll();
    assertThat(sends[MANY - 1].cancel()).isTrue();
    while (messages.probe(previous, MANY - 1, Duration.ZERO).isPresent()) {
      Thread.yield();
    }
    for (int tag = 0; tag < MANY - 2; tag++) {
      assertThat(messages.receive(previous, ANY_TAG, longs(0)).tag()).isEqualTo(tag);
    }
    Request.awaitAll(sends);
  }

  private Request[] startSends(int to, int count) {
    return IntStream.range(0, count)
        .mapToObj(tag -> shmem.messages().startSend(to, tag, longs(tag)))
        .toArray(Request[]::new);
  }
}
