package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Message;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
final class FlowControlTest extends EngineFixture {
  FlowControlTest(Placement placement) {
    super(placement);
  }

  @Test
  void aSenderStopsAtTheWindowAndGoesOnWhenCreditComesBack() {
    Mailbox[] other = exhaustCredit(0, 1);
    Request held = startSend(0, 1, 0, word(1));
    assertThat(staysPending(held)).isTrue();
    for (int i = 0; i < WINDOW_MESSAGES / 4; i++) {
      other[1].receive(0, 0, buffer(EAGER), 1, Deadline.NEVER);
    }
    assertThat(staysPending(held)).isFalse();
  }

  @Test
  void oneFullWindowHoldsUpNoOtherPair() {
    exhaustCredit(0, 1);
    assertThat(staysPending(startSend(0, 2, 0, word(1)))).isFalse();
    assertThat(staysPending(startSend(2, 1, 0, word(1)))).isFalse();
    assertThat(staysPending(startSend(1, 0, 0, word(1)))).isFalse();
  }

  @Test
  void heldMessagesCanBeReceivedLastFirst() {
    // So many would take minutes if matching searched its queues.
    exhaustCredit(0, 1);
    Request[] sends = new Request[placement == Placement.SAME_HOST ? 50_000 : 200];
    Arrays.setAll(sends, tag -> startSend(0, 1, tag, word(tag)));
    for (int tag = sends.length - 1; tag >= 0; tag--) {
      assertThat(receive(1, 0, tag)).isEqualTo(tag);
    }
    Request.awaitAll(sends);
  }

  @Test
  void aReceiveForAnyTagTakesHeldMessagesInOrder() {
    exhaustCredit(0, 1);
    IntStream.range(0, 3).forEach(tag -> startSend(0, 1, tag, word(tag)));
    // The probe makes the sender offer its last message, which the next receive must decline.
    assertThat(world[1].probe(0, 2, NOW)).isEmpty();
    Request anyTag = world[1].startReceive(0, ANY_TAG, word(-1), 1);
    assertThat(receive(1, 0, 2)).isEqualTo(2);
    assertThat(anyTag.await().tag()).isZero();
  }

  @Test
  void aReceiveThatWasPostedBeforeTheWindowFilledGetsItsHeldMessage() {
    Request receive = world[1].startReceive(0, 9, word(0), 1);
    exhaustCredit(0, 1);
    startSend(0, 1, 9, word(1));
    assertThat(staysPending(receive)).isFalse();
  }

  @Test
  void aClaimThatOnlyPollsReachesAHeldMessage() {
    exhaustCredit(0, 1);
    startSend(0, 1, 3, noise(3, LARGE));
    Optional<Message> claimed = Optional.empty();
    // A poll allows only so long for the round trip, which a stalled machine may exceed.
    for (int poll = 0; poll < 5 && claimed.isEmpty(); poll++) {
      assertThat(peek(1, ANY_SOURCE, 3)).contains(MessageStatus.of(0, 3, LARGE));
      claimed = world[1].claim(0, 3, NOW);
    }
    MemorySegment into = buffer(LARGE);
    claimed.orElseThrow().receive(into);
    assertThat(into.mismatch(noise(3, LARGE))).isEqualTo(-1);
  }

  @Test
  void aProbeForgetsAHeldMessageThatIsCancelled() {
    exhaustCredit(0, 1);
    Request send = startSend(0, 1, 3, word(1));
    assertThat(peek(1, 0, 3)).isPresent();
    assertThat(send.cancel()).isTrue();
    assertThat(peek(1, 0, 3)).isEmpty();
  }

  @Test
  void aBlockingSendWithoutCreditIsBufferedAndReturns() {
    exhaustCredit(0, 1);
    assertThat(peek(1, 0, 3)).isEmpty();
    MemorySegment data = noise(3, 1000);
    assertThat(world[0].send(1, 3, data, false)).isTrue();
    data.fill((byte) 0);
    receiveNoise(1, 0, 3, 1000);
  }

  @Test
  void aBlockingSendWaitsOnceTheBacklogIsFullAndUntilItHasRoom() {
    exhaustCredit(0, 1);
    job.pe(0).giveUpAfter(20);
    MemorySegment data = buffer(EAGER);
    long buffered = 0;
    while (buffered < 2000 && world[0].send(1, 0, data, false)) {
      buffered++;
    }
    assertThat(buffered).isEqualTo(MessageLimits.BACKLOG_BYTES / MessageLimits.cost(EAGER));
    world[1].receive(0, 0, buffer(EAGER), 1, Deadline.NEVER);
    job.runUntilIdle();
    assertThat(world[0].send(1, 0, data, false)).isTrue();
  }

  @Test
  void blockingSendsHeadToHeadDoNotDeadlock() {
    int count = 5000;
    for (int i = 0; i < count; i++) {
      send(0, 1, 0, i);
      send(1, 0, 0, -i);
    }
    for (int i = 0; i < count; i++) {
      assertThat(receive(1, 0, 0)).isEqualTo(i);
      assertThat(receive(0, 1, 0)).isEqualTo(-i);
    }
  }

  @Test
  void aWildcardDoesNotStarveAThrottledSender() {
    exhaustCredit(1, 0);
    startSend(1, 0, 0, word(1));
    List<Long> received = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      // Another sender always has a message that arrived first.
      send(2, 0, 0, 2);
      job.runUntilIdle();
      received.add(receive(0, ANY_SOURCE, 0));
    }
    assertThat(received).contains(1L);
  }

  @Test
  void aWildcardThatWasBoundToACancelledMessageTakesAnother() {
    exhaustCredit(1, 0);
    for (int attempt = 0; attempt < 2; attempt++) {
      Request held = startSend(1, 0, 0, word(1));
      assertThat(peek(0, 1, 0)).isPresent();
      // The sender cancels, and the receiver posts before it has heard of that.
      assertThat(held.cancel()).isTrue();
      Request receive = world[0].startReceive(ANY_SOURCE, 0, word(0), 1);
      send(2, 0, 0, 2);
      assertThat(receive.await().source()).isEqualTo(2);
    }
  }

  @Test
  void aWildcardWhoseHeldMessageIsCancelledKeepsItsPlaceBeforeLaterReceives() {
    exhaustCredit(1, 0);
    // The throttled sender has every other turn, so one of the attempts meets it.
    for (int attempt = 0; attempt < 2; attempt++) {
      Request held = startSend(1, 0, 0, word(0));
      send(2, 0, 0, 1);
      send(2, 0, 0, 2);
      assertThat(peek(0, 1, 0)).isPresent();
      assertThat(held.cancel()).isTrue();
      MemorySegment first = word(0);
      Request wildcard = world[0].startReceive(ANY_SOURCE, 0, first, 1);
      assertThat(receive(0, 2, 0)).isEqualTo(2);
      wildcard.await();
      assertThat(value(first)).isEqualTo(1);
    }
  }

  @Test
  void aProbeDoesNotShowAMessageThatAnEarlierWildcardWillTake() {
    exhaustCredit(1, 0);
    for (int attempt = 0; attempt < 2; attempt++) {
      startSend(1, 0, 0, word(1));
      send(2, 0, 0, 2);
      assertThat(peek(0, 1, 0)).isPresent();
      job.pe(1).setPaused(true);
      Request wildcard = world[0].startReceive(ANY_SOURCE, 0, word(0), 1);
      boolean shown = world[0].probe(2, 0, NOW).isPresent();
      assertThat(world[0].receive(2, 0, word(0), 1, NOW) != null).isEqualTo(shown);
      job.pe(1).setPaused(false);
      if (wildcard.await().source() == 2) {
        receive(0, 1, 0);
      }
    }
  }

  @Test
  void batchesOfWildcardsDoNotStarveAThrottledSender() {
    exhaustCredit(1, 0);
    Request held = startSend(1, 0, 0, word(1));
    for (int batch = 0; batch < 4; batch++) {
      IntStream.range(0, 3).forEach(_ -> send(2, 0, 0, 2));
      job.runUntilIdle();
      Request[] receives = new Request[3];
      Arrays.setAll(receives, _ -> world[0].startReceive(ANY_SOURCE, 0, word(0), 1));
      Request.awaitAll(receives);
    }
    assertThat(staysPending(held)).isFalse();
  }

  @Test
  void bothRingsWrapAroundWithoutLosingAByte() {
    SplittableRandom random = new SplittableRandom(1);
    for (int batch = 0; batch < 40; batch++) {
      int[] sizes = random.ints(40, 0, batch % 2 == 0 ? 100 : EAGER).toArray();
      IntStream.range(0, sizes.length).forEach(tag -> startSend(0, 1, tag, noise(tag, sizes[tag])));
      IntStream.range(0, sizes.length).forEach(tag -> receiveNoise(1, 0, tag, sizes[tag]));
    }
  }

  @Test
  void aFullRingHoldsSendsUntilTheReceiverReads() {
    connect(0, 1);
    job.pe(1).setPaused(true);
    Request[] sends = new Request[RingLayout.CELLS + 1];
    Arrays.setAll(sends, i -> startSend(0, 1, 0, word(i)));
    assertThat(staysPending(sends[RingLayout.CELLS])).isTrue();
    job.pe(1).setPaused(false);
    IntStream.range(0, sends.length).forEach(i -> assertThat(receive(1, 0, 0)).isEqualTo(i));
  }

  @Test
  void repliesThatFindTheRingFullAreWrittenLater() {
    Request[] sends = new Request[2 * RingLayout.CELLS];
    Arrays.setAll(sends, _ -> world[0].startSend(1, 0, buffer(0), true));
    job.runUntilIdle();
    job.pe(0).setPaused(true);
    IntStream.range(0, sends.length).forEach(_ -> receiveNoise(1, 0, 0, 0));
    assertThat(engines[1].isPending()).isTrue();
    job.pe(0).setPaused(false);
    Request.awaitAll(sends);
  }
}
