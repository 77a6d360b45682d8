package io.jshmem.p2p.envelope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jshmem.MessageTooLongException;
import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.WaitInterruptedException;
import io.jshmem.spi.MessageEngine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
final class RequestTest extends EngineFixture {
  RequestTest() {
    super(Placement.NETWORK);
  }

  @Test
  void aWaitThatTimesOutLeavesTheRequestGoing() {
    Request receive = post(0);
    assertThat(receive.await(Duration.ofMillis(1))).isEmpty();
    assertThat(Request.awaitAll(Duration.ZERO, receive)).isFalse();
    assertThat(Request.awaitAny(Duration.ofMillis(1), receive)).isEqualTo(-1);
    send(1, 0, 0, 1);
    assertThat(receive.await(Duration.ofSeconds(20))).isPresent();
  }

  @Test
  void anInterruptedWaitLeavesTheRequestGoing() {
    Request receive = post(0);
    Thread.currentThread().interrupt();
    Throwable one = catchThrowable(receive::await);
    Throwable all = catchThrowable(() -> Request.awaitAll(receive));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(List.of(one, all)).hasOnlyElementsOfType(WaitInterruptedException.class);
    send(1, 0, 0, 1);
    receive.await();
  }

  @Test
  void anyAndSomeReportEachRequestOnceAndSkipNulls() {
    Request[] receives = {post(0), null, post(2), post(3)};
    send(1, 0, 2, 0);
    assertThat(Request.awaitAny(receives)).isEqualTo(2);
    send(1, 0, 0, 0);
    send(1, 0, 3, 0);
    job.runUntilIdle();
    assertThat(Request.awaitSome(receives)).containsExactly(0, 3);
    assertThat(Request.awaitAny(receives)).isEqualTo(-1);
    assertThat(Request.awaitSome()).isEmpty();
  }

  @Test
  void aFailureEndsAWaitForAllAtOnce() {
    Request never = post(0);
    Request tooShort = post(1);
    startSend(1, 0, 1, buffer(9));
    assertThatThrownBy(() -> Request.awaitAll(never, tooShort))
        .isInstanceOf(MessageTooLongException.class);
    assertThat(staysPending(never)).isTrue();
  }

  @Test
  void aCancelledRequestCountsAsFinished() {
    Request receive = post(0);
    receive.cancel();
    assertThat(Request.awaitAll(Duration.ZERO, receive)).isTrue();
    assertThat(Request.awaitAny(receive)).isZero();
  }

  @Test
  void oneWaitRefusesTheRequestsOfTwoPes() {
    assertThatThrownBy(() -> Request.awaitAny(post(0), world[1].startReceive(0, 0, word(0), 1)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aFutureFinishesOrFailsWithItsRequest() {
    CompletableFuture<Status> good = post(0).toFuture();
    CompletableFuture<Status> bad = post(1).toFuture();
    send(1, 0, 0, 1);
    startSend(1, 0, 1, buffer(9)).await();
    assertThat(good.join()).isEqualTo(MessageStatus.of(1, 0, 8));
    assertThatThrownBy(bad::join).hasCauseInstanceOf(MessageTooLongException.class);
  }

  @Test
  void cancellingAFutureWithdrawsItsReceive() {
    assertThat(post(0).toFuture().cancel(false)).isTrue();
    send(1, 0, 0, 1);
    assertThat(receive(0, 1, 0)).isEqualTo(1);
  }

  @Test
  void anEngineIsPendingOnlyWhileSomethingIsUnderWay() {
    assertThat(engines[0].isPending()).isFalse();
    Request receive = post(0);
    assertThat(engines[0].isPending()).isTrue();
    send(1, 0, 0, 1);
    receive.await();
    job.runUntilIdle();
    assertThat(engines).noneMatch(MessageEngine::isPending).noneMatch(MessageEngine::advance);
  }

  @Test
  void platformAndVirtualThreadsSendAndReceiveAtOnce() throws Exception {
    List<FutureTask<Boolean>> tasks = new ArrayList<>();
    for (int thread = 0; thread < 4; thread++) {
      int tag = thread;
      FutureTask<Boolean> task =
          new FutureTask<>(
              () -> {
                for (int i = 0; i < 100; i++) {
                  send(tag / 2, 1 - tag / 2, tag, i);
                  assertThat(receive(1 - tag / 2, tag / 2, tag)).isEqualTo(i);
                }
                return true;
              });
      tasks.add(task);
      (thread % 2 == 0 ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(task);
    }
    for (FutureTask<Boolean> task : tasks) {
      assertThat(task.get()).isTrue();
    }
  }

  private Request post(int tag) {
    return world[0].startReceive(1, tag, word(0), 1);
  }
}
