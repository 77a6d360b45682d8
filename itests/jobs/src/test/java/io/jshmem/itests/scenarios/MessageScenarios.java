package io.jshmem.itests.scenarios;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Message;
import io.jshmem.MessageTooLongException;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** The contract of the p2p framework: its calls, and how they match. */
public final class MessageScenarios extends Scenarios {
  /** Around each size at which a message starts to travel in another way. */
  private static final int[] SIZES = {
    0, 1, 8, 40, 41, 16_384, 16_385, 32_768, 262_145, 1_200_000, 3
  };

  @Scenario
  void messagesOfEverySizeArriveWholeAndInOrder() {
    Messages messages = shmem.messages();
    Request[] sends =
        Arrays.stream(SIZES)
            .mapToObj(
                size -> messages.startSend(next, 4, MemorySegment.ofArray(noise(me + size, size))))
            .toArray(Request[]::new);
    for (int size : SIZES) {
      byte[] into = new byte[size + 1];
      Status status = messages.receive(previous, ANY_TAG, MemorySegment.ofArray(into));
      assertThat(List.of(status.source(), status.tag(), status.bytes()))
          .containsExactly(previous, 4, (long) size);
      assertThat(into).isEqualTo(Arrays.copyOf(noise(previous + size, size), size + 1));
    }
    Request.awaitAll(sends);
  }

  @Scenario
  void sendReceiveTakesConfinedSymmetricAndOverlappingSegments() {
    SymmetricBytes symmetric = heap.bytes(1_200_000);
    try (Arena arena = Arena.ofConfined()) {
      for (int size : SIZES) {
        MemorySegment confined = arena.allocate(size);
        MemorySegment shared =
            symmetric
                .local()
                .segment()
                .asSlice(0, size)
                .copyFrom(MemorySegment.ofArray(noise(me, size)));
        shmem.messages().sendReceive(next, 1, shared, previous, 1, confined);
        assertThat(confined.toArray(JAVA_BYTE)).isEqualTo(noise(previous, size));
        shmem.messages().sendReceive(previous, 2, confined, next, 2, confined);
        assertThat(confined.mismatch(shared)).isEqualTo(-1);
      }
      throwsBadArgument(() -> shmem.messages().startSend(next, 0, arena.allocate(1)));
      throwsBadArgument(() -> shmem.messages().startReceive(next, 0, arena.allocate(1)));
    }
    symmetric.free();
  }

  @Scenario
  void badArgumentsAreRefused() {
    Messages messages = shmem.messages();
    throwsBadArgument(() -> messages.send(pes, 0, longs()));
    throwsBadArgument(() -> messages.send(ANY_SOURCE, 0, longs()));
    throwsBadArgument(() -> messages.send(0, ANY_TAG, longs()));
    throwsBadArgument(() -> messages.receive(-2, 0, longs()));
    throwsBadArgument(() -> messages.probe(0, -2));
    throwsBadArgument(() -> messages.receive(0, 0, longs(1).asReadOnly()));
  }

  @Scenario
  void aSynchronousSendWaitsForTheMatch() {
    Messages messages = shmem.messages();
    Request sending = messages.startSendSynchronous(next, 3, longs(me));
    assertThat(messages.probe(previous, 3).bytes()).isEqualTo(8);
    assertThat(sending.await(Duration.ofMillis(5))).isEmpty();
    assertThat(sending.test()).isEmpty();
    shmem.barrierAll();
    messages.receive(previous, 3, longs(0));
    assertThat(sending.await().tag()).isEqualTo(3);
    Request receiving = messages.startReceive(previous, 4, longs());
    messages.sendSynchronous(next, 4, longs());
    assertThat(receiving.await().bytes()).isZero();
  }

  @Scenario
  void aClaimedMessageIsNobodyElses() {
    Messages messages = shmem.messages();
    assertThat(messages.probe(ANY_SOURCE, ANY_TAG, Duration.ZERO)).isEmpty();
    assertThat(messages.claim(ANY_SOURCE, ANY_TAG, Duration.ofMillis(1))).isEmpty();
    shmem.barrierAll();
    Request[] sends =
        IntStream.of(5, 70_000, 6)
            .mapToObj(size -> messages.startSend(next, 1, noise(size, size), 0, size))
            .toArray(Request[]::new);
    Message small = messages.claim(ANY_SOURCE, 1);
    Message large = messages.claim(previous, ANY_TAG);
    assertThat(messages.receive(previous, 1, longs(0)).bytes()).isEqualTo(6);
    byte[] into = new byte[(int) large.status().bytes()];
    large.startReceive(MemorySegment.ofArray(into)).await();
    assertThat(into).isEqualTo(noise(70_000, 70_000));
    assertThat(small.receive(longs(0))).isEqualTo(small.status());
    throwsBadState(() -> small.receive(longs(0)));
    Request.awaitAll(sends);
  }

  @Scenario
  void whatIsCancelledOrGivenUpTakesNoMessage() {
    Messages messages = shmem.messages();
    Request receive = messages.startReceive(ANY_SOURCE, ANY_TAG, longs(0));
    assertThat(receive.cancel()).isTrue();
    assertThatThrownBy(receive::await).isInstanceOf(CancellationException.class);
    assertThat(messages.receive(previous, 0, longs(0), Duration.ofMillis(2))).isEmpty();
    endsAtInterrupt(() -> messages.receive(previous, 0, longs(0)));
    endsAtInterrupt(() -> messages.probe(previous, 0));
    shmem.barrierAll();
    Request send = messages.startSend(next, 0, new byte[100_000], 0, 100_000);
    messages.probe(previous, 0);
    shmem.barrierAll();
    assertThat(send.cancel()).isTrue();
    endsAtInterrupt(() -> messages.sendSynchronous(next, 0, longs(1, 2)));
    shmem.barrierAll();
    Request late = messages.startSend(next, 0, longs(7));
    assertThat(messages.receive(previous, 0, longs(0)).bytes()).isEqualTo(8);
    late.await();
    assertThat(late.cancel()).isFalse();
  }

  @Scenario
  void anInterruptedSendReceiveLosesNoMessage() {
    Messages messages = shmem.messages();
    byte[] large = new byte[17 << 20];
    messages.send(me, 1, longs(5));
    Running<Status> exchange =
        inThread(
            false,
            () -> messages.sendReceive(me, 2, MemorySegment.ofArray(large), me, 1, longs(0)));
    exchange.asleep().thread().interrupt();
    assertThat(messages.receive(me, 2, MemorySegment.ofArray(large.clone())).bytes())
        .isEqualTo(large.length);
    assertThat(exchange.result().bytes()).isEqualTo(8);
  }

  @Scenario
  void threadsThatShareRequestsAreEachToldOfDifferentOnes() {
    Request[] receives =
        IntStream.range(0, 200)
            .mapToObj(_ -> shmem.messages().startReceive(me, 0, longs()))
            .toArray(Request[]::new);
    Queue<Integer> reported = new ConcurrentLinkedQueue<>();
    inThreads(
        4,
        _ -> {
          for (int i = 0; i < 50; i++) {
            shmem.messages().send(me, 0, longs());
            reported.add(Request.awaitAny(receives));
          }
        });
    assertThat(reported)
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 200).boxed().toList());
  }

  @Scenario
  void anInterruptedAwaitLeavesTheRequestGoing() {
    Request receive = shmem.messages().startReceive(me, 0, longs(0));
    endsAtInterrupt(receive::await);
    endsAtInterrupt(() -> Request.awaitAny(receive));
    endsAtInterrupt(() -> Request.awaitAll(receive));
    shmem.messages().send(me, 0, longs(1));
    assertThat(receive.await().source()).isEqualTo(me);
  }

  @Scenario
  void aFailureEndsAWaitForAllAtOnce() {
    Request never = shmem.messages().startReceive(me, 1, longs());
    Request tooShort = shmem.messages().startReceive(me, 2, longs());
    Running<?> waiter =
        inThread(
                true,
                () ->
                    assertThatThrownBy(() -> Request.awaitAll(never, tooShort))
                        .isInstanceOf(MessageTooLongException.class))
            .asleep();
    shmem.messages().send(me, 2, longs(1));
    waiter.result();
    assertThat(never.cancel()).isTrue();
  }

  @Scenario
  void aFutureFinishesFailsAndCancelsWithItsRequest() {
    Messages messages = shmem.messages();
    CompletableFuture<Integer> source =
        messages.startReceive(ANY_SOURCE, 1, longs()).toFuture().thenApply(Status::source);
    CompletableFuture<Status> failed = messages.startReceive(previous, 2, longs()).toFuture();
    Request unwanted = messages.startReceive(previous, 3, longs());
    assertThat(unwanted.toFuture().cancel(false)).isTrue();
    messages.send(next, 1, longs());
    messages.send(next, 2, longs(1));
    assertThat(source.join()).isEqualTo(previous);
    assertThatThrownBy(failed::join).hasCauseInstanceOf(MessageTooLongException.class);
    assertThatThrownBy(unwanted::test).isInstanceOf(CancellationException.class);
  }

  @Scenario
  void eachTeamHasItsOwnTagsAndNumbers() {
    // So that the PEs have made different numbers of teams.
    world
        .splitStrided(0, 1, 1)
        .ifPresent(
            alone -> {
              alone.split2d(1).row().destroy();
              alone.destroy();
            });
    Team reversed = world.splitStrided(pes - 1, -1, pes).orElseThrow();
    shmem.messages().send(next, 0, longs(1));
    reversed.messages().send(pes - 1 - next, 0, longs(2, 2));
    Status status = reversed.messages().receive(ANY_SOURCE, ANY_TAG, longs(0, 0));
    assertThat(List.of(status.source(), status.bytes())).containsExactly(pes - 1 - previous, 16L);
    assertThat(world.messages().receive(ANY_SOURCE, ANY_TAG, longs(0, 0)).bytes()).isEqualTo(8);
    reversed.destroy();
  }

  @Scenario(pes = 2)
  void aTransferAdvancesWhileBothSidesCompute() {
    SymmetricLongs done = heap.longs(1);
    MemorySegment data = Arena.ofAuto().allocate(3_000_000, 8);
    long last = data.byteSize() - 8;
    if (me == 0) {
      Request sending = shmem.messages().startSend(1, 0, data.fill((byte) 1));
      computeUntil(() -> done.local().get(0) != 0);
      sending.await();
    } else if (me == 1) {
      Request receiving = shmem.messages().startReceive(0, 0, data);
      computeUntil(() -> (long) JAVA_LONG.varHandle().getVolatile(data, last) != 0);
      done.at(0).put(0, 1);
      assertThat(receiving.await().bytes()).isEqualTo(data.byteSize());
    }
    done.free();
  }

  @Scenario(pes = 2)
  void aClosedArenaFailsItsTransferAndNoOther() {
    Messages messages = shmem.messages();
    Request doomed = null;
    try (Arena arena = Arena.ofShared()) {
      if (me < 2) {
        doomed =
            me == 0
                ? messages.startSend(1, 0, arena.allocate(100_000))
                : messages.startReceive(0, 1, arena.allocate(100_000));
      }
    }
    shmem.barrierAll();
    if (me == 0) {
      messages.send(1, 1, new byte[100_000], 0, 100_000);
      messages.send(1, 2, longs(5));
      // Between threads it is the receiver that finds the arena closed.
      assertThat(doomed.toFuture().handle((_, _) -> true).join()).isTrue();
    } else if (me == 1) {
      throwsBadState(doomed::await);
      assertThatThrownBy(() -> messages.receive(0, 0, new byte[100_000], 0, 100_000))
          .hasMessageMatching(".*(gave up|closed).*");
      assertThat(messages.receive(0, 2, longs(0)).bytes()).isEqualTo(8);
    }
  }

  @Scenario
  void manyThreadsSendAndReceiveAtOnce() {
    inThreads(
        40,
        thread -> {
          try (Arena arena = Arena.ofConfined()) {
            for (int round = 0; round < 10; round++) {
              int size = (thread + round) % 7 == 0 ? 50_000 : 24;
              MemorySegment into = arena.allocate(size);
              shmem
                  .messages()
                  .sendReceive(
                      next,
                      thread,
                      arena.allocateFrom(JAVA_BYTE, noise(thread + round, size)),
                      previous,
                      thread,
                      into);
              assertThat(into.toArray(JAVA_BYTE)).isEqualTo(noise(thread + round, size));
            }
          }
        });
  }

  /** Makes no call that waits, so that only the runtime's own thread can move anything. */
  private static void computeUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      Thread.yield();
    }
  }
}
