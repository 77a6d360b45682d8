package io.jshmem.itests.scenarios;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.Message;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricBytes;
import io.jshmem.Team;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What becomes of operations under way when their array or their team goes. */
public final class LifetimeScenarios extends Scenarios {
  private static final int LARGE = 400_000;

  @Scenario
  void aSendFromAnArrayThatGoesFailsOnBothSides() {
    sendWhileItGoes(
            heap.bytes(LARGE),
            array -> {
              array.free();
              return heap.bytes(LARGE);
            })
        .free();
    sendWhileItGoes(heap.bytes(LARGE), array -> array.resize(LARGE - 1)).free();
    sendWhileItGoes(
        heap.bytes("sent", LARGE),
        _ -> {
          shmem.barrierAll();
          heap.remove("sent");
          shmem.barrierAll();
          return heap.bytes("successor", LARGE);
        });
    heap.remove("successor");
  }

  private SymmetricBytes sendWhileItGoes(
      SymmetricBytes array, UnaryOperator<SymmetricBytes> replace) {
    Messages messages = shmem.messages();
    SymmetricBytes kept = heap.bytes(LARGE);
    kept.local().segment().fill((byte) 3);
    MemorySegment doomed = array.local().segment();
    Request large = messages.startSend(next, 1, doomed);
    Request small = messages.startSendSynchronous(next, 1, doomed.asSlice(0, 8));
    Request sound = messages.startSend(next, 2, kept.local().segment());
    messages.probe(previous, 2);
    SymmetricBytes successor = replace.apply(array);
    successor.local().segment().fill((byte) 2);
    shmem.barrierAll();

    throwsBadState(large::await);
    throwsBadState(small::await);
    byte[] got = new byte[LARGE];
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> messages.receive(previous, 1, got, 0, LARGE))
          .isInstanceOf(ShmemException.class)
          .hasMessageContaining("gave up its send");
    }
    assertThat(got).isEqualTo(new byte[LARGE]);
    messages.receive(previous, 2, got, 0, LARGE);
    assertThat(got).isEqualTo(kept.local().segment().toArray(JAVA_BYTE));
    sound.await();
    kept.free();
    return successor;
  }

  @Scenario
  void aSendThatWasReceivedBeforeTheFreeSucceeds() {
    SymmetricBytes array = heap.bytes(LARGE);
    Request sending = shmem.messages().startSend(next, 1, array.local().segment());
    shmem.messages().receive(previous, 1, new byte[LARGE], 0, LARGE);
    shmem.barrierAll();
    array.free();
    assertThat(sending.await().bytes()).isEqualTo(LARGE);
  }

  @Scenario
  void aFreeEndsTheWaitsOnItsArrayAndLosesNoMessage() {
    Messages messages = shmem.messages();
    SymmetricBytes array = heap.bytes(8);
    MemorySegment segment = array.local().segment();
    Request receiving = messages.startReceive(previous, 1, segment);
    List<Running<?>> waiters =
        blocked(
            () -> messages.receive(Messages.ANY_SOURCE, 1, segment),
            () -> array.local().waitUntil(0, Compare.EQ, (byte) 1),
            () -> array.local().watch(0, 8, Compare.EQ, (byte) 1).awaitAny());
    array.free();
    waiters.forEach(Running::result);
    throwsBadState(receiving::test).hasMessageContaining("freed");
    messages.send(next, 1, longs(7));
    assertThat(messages.receive(previous, 1, longs(0)).bytes()).isEqualTo(8);
  }

  @Scenario
  void aDestroyEndsTheWaitsOnItsTeam() {
    Team team = world.splitStrided(0, 1, pes).orElseThrow();
    Messages messages = team.messages();
    Request claimedSend = messages.startSend(next, 5, new byte[LARGE], 0, LARGE);
    Message claimed = messages.claim(previous, 5);
    Request receiving = messages.startReceive(previous, 1, longs(0));
    Request sending = messages.startSend(next, 2, new byte[LARGE], 0, LARGE);
    List<Running<?>> waiters =
        blocked(
            () -> messages.receive(previous, 1, longs(0)),
            () -> messages.probe(Messages.ANY_SOURCE, 1),
            () -> messages.claim(previous, 1, Duration.ofHours(1)),
            () -> messages.sendSynchronous(next, 2, longs(0)),
            () -> Request.awaitAny(receiving));
    team.destroy();
    waiters.forEach(Running::result);
    Stream.of(sending, claimedSend)
        .forEach(request -> throwsBadState(request::await).hasMessageContaining("destroyed"));
    throwsBadState(() -> claimed.receive(MemorySegment.ofArray(new byte[LARGE])));
  }

  @Scenario
  void aMatchedMessageOutlivesItsTeam() {
    Team team = world.splitStrided(0, 1, pes).orElseThrow();
    team.messages().sendReceive(next, 0, longs(0), previous, 0, longs(0));
    byte[] got = new byte[LARGE];
    Request receiving = team.messages().startReceive(previous, 1, got, 0, LARGE);
    Request sending = team.messages().startSend(next, 1, noise(me, LARGE), 0, LARGE);
    team.destroy();
    Request.awaitAll(receiving, sending);
    assertThat(got).isEqualTo(noise(previous, LARGE));
  }

  /** Starts calls that must end with an IllegalStateException, and returns once all wait. */
  private static List<Running<?>> blocked(ThrowingCallable... calls) {
    return Stream.of(calls)
        .<Running<?>>map(call -> inThread(false, () -> throwsBadState(call)).asleep())
        .toList();
  }
}
