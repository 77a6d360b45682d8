package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Message;
import io.jshmem.MessageTooLongException;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import io.jshmem.spi.Mailbox;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
final class MatchingTest extends EngineFixture {
  MatchingTest(Placement placement) {
    super(placement);
  }

  @Test
  void messagesOfEverySizeArriveWhole() {
    for (int bytes : new int[] {0, 1, 8, 39, 40, 41, 64, EAGER, EAGER + 1, 65_536, 65_537, LARGE}) {
      Request send = startSend(0, 1, bytes, noise(bytes, bytes));
      receiveNoise(1, 0, bytes, bytes);
      assertThat(send.await()).isEqualTo(MessageStatus.of(0, bytes, bytes));
    }
  }

  @Test
  void aReceiveSkipsOtherTagsAndSources() {
    send(0, 2, 1, 10);
    send(1, 2, 2, 11);
    send(0, 2, 2, 12);
    assertThat(List.of(receive(2, 0, 2), receive(2, 1, 2), receive(2, 0, 1)))
        .containsExactly(12L, 11L, 10L);
  }

  @Test
  void anEagerMessageDoesNotOvertakeARendezvous() {
    Request large = startSend(0, 1, 5, noise(5, LARGE));
    send(0, 1, 5, 7);
    receiveNoise(1, 0, 5, LARGE);
    assertThat(receive(1, 0, 5)).isEqualTo(7);
    large.await();
  }

  @Test
  void receivesMatchInTheOrderOfPostingWhateverTheirWildcards() {
    int[][] patterns = {{ANY_SOURCE, 3}, {0, 3}, {ANY_SOURCE, ANY_TAG}, {0, ANY_TAG}, {0, 3}};
    MemorySegment into = MemorySegment.ofArray(new long[patterns.length]);
    Request[] receives = new Request[patterns.length];
    Arrays.setAll(
        receives,
        i -> world[1].startReceive(patterns[i][0], patterns[i][1], into.asSlice(8L * i, 8), 1));
    IntStream.range(0, patterns.length).forEach(i -> send(0, 1, 3, i));
    Request.awaitAll(receives);
    assertThat(into.toArray(JAVA_LONG)).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void aBlockingReceiveDoesNotTakeTheMessageOfAPostedOne() {
    connect(0, 1);
    MemorySegment first = word(0);
    Request posted = world[1].startReceive(0, 0, first, 1);
    send(0, 1, 0, 1);
    send(0, 1, 0, 2);
    assertThat(receive(1, 0, 0)).isEqualTo(2);
    posted.await();
    assertThat(value(first)).isEqualTo(1);
  }

  @Test
  void aBlockingReceiveTakesAnUnexpectedMessageBeforeOneInTheRing() {
    send(0, 1, 0, 1);
    job.runUntilIdle();
    send(0, 1, 0, 2);
    assertThat(List.of(receive(1, 0, 0), receive(1, 0, 0))).containsExactly(1L, 2L);
  }

  @Test
  void aWildcardTakesTheMessageThatArrivedFirst() {
    send(2, 0, 8, 1);
    job.runUntilIdle();
    send(1, 0, 9, 2);
    job.runUntilIdle();
    assertThat(world[0].receive(ANY_SOURCE, ANY_TAG, word(0), 1, Deadline.NEVER))
        .isEqualTo(MessageStatus.of(2, 8, 8));
  }

  @Test
  void eachTeamHasItsOwnMessagesAndRanks() {
    Mailbox[] reversed = team(2, 0);
    send(0, 2, 4, 1);
    reversed[1].send(0, 4, word(2), false);
    MemorySegment into = word(0);
    assertThat(reversed[0].receive(ANY_SOURCE, ANY_TAG, into, 1, Deadline.NEVER).source())
        .isEqualTo(1);
    assertThat(value(into)).isEqualTo(2);
    assertThat(receive(2, 0, 4)).isEqualTo(1);
  }

  @Test
  void aMessageMayArriveBeforeItsTeamHasAMailbox() {
    List<Group> team = job.team(0, 0, 1);
    engines[0].mailbox(team.get(0)).send(1, 6, word(1), false);
    job.runUntilIdle();
    assertThat(engines[1].mailbox(team.get(1)).probe(0, 6, NOW)).isPresent();
  }

  @Test
  void aBlockingSendToOneselfNeedsNoReceive() {
    MemorySegment data = noise(3, LARGE);
    assertThat(world[0].send(0, 3, data, false)).isTrue();
    data.fill((byte) 0);
    receiveNoise(0, 0, 3, LARGE);
  }

  @Test
  void aSynchronousSendFinishesOnlyOnceItIsMatched() {
    for (int bytes : new int[] {0, 8}) {
      Request send = world[0].startSend(1, 1, noise(1, bytes), true);
      assertThat(peek(1, 0, 1)).isPresent();
      assertThat(staysPending(send)).isTrue();
      receiveNoise(1, 0, 1, bytes);
      send.await();
    }
  }

  @Test
  void aMessageThatIsTooLongFailsOnlyItsReceive() {
    for (int bytes : new int[] {16, LARGE}) {
      Request send = startSend(0, 1, 1, noise(1, bytes));
      send(0, 1, 1, 42);
      MemorySegment into = word(7);
      assertThatThrownBy(() -> world[1].receive(0, 1, into, 1, Deadline.NEVER))
          .isInstanceOf(MessageTooLongException.class)
          .hasMessageContaining("has " + bytes + " bytes, but the buffer has room for 8");
      assertThat(value(into)).isEqualTo(7);
      send.await();
      assertThat(receive(1, 0, 1)).isEqualTo(42);
    }
  }

  @Test
  void aMessageThatEndsInsideAnElementFailsItsReceive() {
    connect(0, 1);
    startSend(0, 1, 0, buffer(12)).await();
    assertThatThrownBy(() -> world[1].receive(0, 0, buffer(16), Long.BYTES, Deadline.NEVER))
        .hasMessageContaining("no whole number of the array's elements of 8 bytes");
  }

  @Test
  void aShortMessageLeavesTheRestOfTheBufferAlone() {
    send(0, 1, 0, 1);
    long[] into = {9, 9};
    assertThat(world[1].receive(0, 0, MemorySegment.ofArray(into), 1, Deadline.NEVER).bytes())
        .isEqualTo(8);
    assertThat(into).containsExactly(1, 9);
  }

  @Test
  void receiveAroundPostsBeforeItsActionSoThatASynchronousSendCannotDeadlock() {
    MemorySegment into = word(0);
    world[0].receiveAround(1, 0, into, 1, () -> world[1].send(0, 0, word(5), true));
    assertThat(value(into)).isEqualTo(5);
  }

  @Test
  void receiveAroundWithdrawsItsReceiveIfTheActionThrows() {
    Runnable action =
        () -> {
          throw new ArithmeticException();
        };
    assertThatThrownBy(() -> world[0].receiveAround(1, 0, word(0), 1, action))
        .isInstanceOf(ArithmeticException.class);
    send(1, 0, 0, 5);
    assertThat(receive(0, 1, 0)).isEqualTo(5);
  }

  @Test
  void aProbeDescribesAMessageAndLeavesIt() {
    assertThat(peek(1, ANY_SOURCE, ANY_TAG)).isEmpty();
    startSend(2, 1, 4, noise(4, LARGE));
    assertThat(world[1].probe(ANY_SOURCE, ANY_TAG, Deadline.NEVER))
        .contains(MessageStatus.of(2, 4, LARGE));
    assertThat(peek(1, 2, 5)).isEmpty();
    receiveNoise(1, 2, 4, LARGE);
  }

  @Test
  void aClaimedMessageIsNobodyElses() {
    for (int bytes : new int[] {100, LARGE}) {
      startSend(0, 1, 4, noise(4, bytes));
      send(0, 1, 4, 2);
      Message claimed = world[1].claim(0, 4, Deadline.NEVER).orElseThrow();
      assertThat(receive(1, 0, 4)).isEqualTo(2);
      MemorySegment into = buffer(bytes);
      assertThat(claimed.receive(into)).isEqualTo(claimed.status());
      assertThat(into.mismatch(noise(4, bytes))).isEqualTo(-1);
    }
  }

  @Test
  void aClaimedMessageCanBeReceivedOnlyOnce() {
    send(0, 1, 0, 1);
    Message claimed = world[1].claim(0, 0, Deadline.NEVER).orElseThrow();
    claimed.receive(word(0));
    assertThatThrownBy(() -> claimed.receive(word(0))).hasMessageContaining("received already");
  }

  @Test
  void aReceiveOrClaimThatTimesOutTakesNoLaterMessage() {
    assertThat(world[1].receive(0, 0, word(0), 1, NOW)).isNull();
    assertThat(world[1].claim(0, 0, NOW)).isEmpty();
    send(0, 1, 0, 1);
    assertThat(receive(1, 0, 0)).isEqualTo(1);
  }
}
