package io.jshmem.itests.scenarios;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Message;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Status;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Messages past what a receiver holds, which stay with their senders. */
public final class FloodScenarios extends Scenarios {
  /** More small messages than fit a receiver's window. */
  private static final int MANY = 6000;

  @Scenario
  void oneHundredThousandSendsAreReceivedLastFirst() {
    int count = shmem.components().transportTo(next).equals("shm") && pes <= 2 ? 100_000 : MANY;
    int receiver = Math.min(1, pes - 1);
    Request[] sends = me == 0 ? startSends(receiver, count) : new Request[0];
    long[] into = new long[1];
    for (int tag = count - 1; me == receiver && tag >= 0; tag--) {
      shmem.messages().receive(0, tag, into, 0, 1);
      assertThat(into[0]).isEqualTo(tag);
    }
    Request.awaitAll(sends);
  }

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
  void blockingSendsHeadToHeadDoNotDeadlock() {
    for (int i = 0; i < 2 * MANY; i++) {
      shmem.messages().send(next, 0, longs(i));
    }
    long[] into = new long[1];
    for (int i = 0; i < 2 * MANY; i++) {
      shmem.messages().receive(previous, 0, into, 0, 1);
      assertThat(into[0]).isEqualTo(i);
    }
  }

  @Scenario(pes = 2)
  void aFastSenderIsHeldBack() {
    int count = 2000;
    byte[] data = new byte[16_000];
    AtomicInteger sent = new AtomicInteger();
    Running<?> sender =
        inThread(
            false,
            () -> {
              while (me == 0 && sent.get() < count) {
                shmem.messages().send(1, 0, data, 0, data.length);
                sent.incrementAndGet();
              }
              return true;
            });
    while (me == 0 && sent.get() < 1000) {
      Thread.yield();
    }
    if (me == 0) {
      sender.asleep();
      // The sender's backlog of 16 MiB, and the receiver's window.
      assertThat((long) sent.get() * data.length).isLessThan(17L << 20);
    }
    shmem.barrierAll();
    for (int i = 0; me == 1 && i < count; i++) {
      assertThat(shmem.messages().receive(0, 0, data, 0, data.length).bytes())
          .isEqualTo(data.length);
    }
    sender.result();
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

  @Scenario(pes = 3)
  void aWildcardStarvesNoSender() {
    if (me > 0) {
      Request.awaitAll(startSends(0, 300));
      return;
    }
    IntStream.range(1, pes).forEach(pe -> shmem.messages().probe(pe, 0));
    Set<Integer> heard = new HashSet<>();
    int received = 0;
    // Each sender's first has arrived, so each is served after at most what had come before it.
    while (heard.size() < pes - 1) {
      heard.add(shmem.messages().receive(ANY_SOURCE, ANY_TAG, longs(0)).source());
      received++;
    }
    assertThat(received).isLessThanOrEqualTo(300 * (pes - 2) + 1);
    for (; received < 300 * (pes - 1); received++) {
      shmem.messages().receive(ANY_SOURCE, ANY_TAG, longs(0));
    }
  }

  @Scenario
  void aSmallSendIsSetAsideEvenIfItsTagWasAskedFor() {
    Messages messages = shmem.messages();
    Request[] sends = startSends(next, MANY);
    for (int round = 0; round < 3; round++) {
      messages.send(next, MANY, longs());
      messages.send(next, MANY + 1, longs());
      messages.receive(previous, MANY + 1, longs());
      // By polling, which must reach a held message too.
      while (messages.receive(previous, MANY, longs(), Duration.ZERO).isEmpty()) {
        LockSupport.parkNanos(1_000_000);
      }
    }
    IntStream.range(0, MANY).forEach(tag -> messages.receive(previous, tag, longs(0)));
    Request.awaitAll(sends);
  }

  @Scenario(pes = 2)
  void aWildcardDoesNotStarveASenderThatIsHeldBack() {
    Messages messages = shmem.messages();
    if (me == 1) {
      Request.awaitAll(startSends(0, MANY + 1));
    }
    if (me != 0) {
      return;
    }
    // This PE always has a message of its own waiting, which arrived first.
    messages.send(0, MANY, longs(0));
    do {
      messages.send(0, MANY, longs(0));
      messages.probe(0, MANY);
    } while (messages.receive(ANY_SOURCE, MANY, longs(0)).source() == 0);
    IntStream.range(0, 2).forEach(_ -> messages.receive(0, MANY, longs(0)));
    IntStream.range(0, MANY)
        .forEach(tag -> assertThat(messages.receive(1, ANY_TAG, longs(0)).tag()).isEqualTo(tag));
  }

  private Request[] startSends(int to, int count) {
    return IntStream.range(0, count)
        .mapToObj(tag -> shmem.messages().startSend(to, tag, longs(tag)))
        .toArray(Request[]::new);
  }
}
