package io.jshmem.p2p.envelope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Message;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import java.lang.foreign.Arena;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests that end early: cancelled, interrupted, or without their buffer or their team. */
@ParameterizedClass
@EnumSource
final class CancellationTest extends EngineFixture {
  CancellationTest(Placement placement) {
    super(placement);
  }

  @Test
  void aCancelledReceiveTakesNoMessage() {
    Request receive = world[1].startReceive(0, 0, word(0), 1);
    assertThat(receive.cancel()).isTrue();
    send(0, 1, 0, 1);
    assertThat(receive(1, 0, 0)).isEqualTo(1);
    assertThatThrownBy(receive::await).isInstanceOf(CancellationException.class);
  }

  @Test
  void aMatchedReceiveCannotBeCancelled() {
    startSend(0, 1, 0, buffer(LARGE));
    job.runUntilIdle();
    Request receive = world[1].startReceive(0, 0, buffer(LARGE), 1);
    assertThat(receive.cancel()).isFalse();
    assertThat(receive.await().bytes()).isEqualTo(LARGE);
  }

  @Test
  void anEagerSendThatHasLeftCannotBeCancelled() {
    connect(0, 1);
    assertThat(startSend(0, 1, 0, word(1)).cancel()).isFalse();
    assertThat(receive(1, 0, 0)).isEqualTo(1);
  }

  @Test
  void aSendThatWaitsForRingsIsCancelledWithoutThePeer() {
    job.pe(1).setPaused(true);
    assertThat(startSend(0, 1, 0, word(1)).cancel()).isTrue();
    job.pe(1).setPaused(false);
    assertThat(peek(1, 0, 0)).isEmpty();
  }

  @Test
  void anUnmatchedRendezvousIsWithdrawnFromItsReceiver() {
    Request send = startSend(0, 1, 0, buffer(LARGE));
    assertThat(peek(1, 0, 0)).isPresent();
    assertThat(send.cancel()).isTrue();
    assertThat(peek(1, 0, 0)).isEmpty();
    assertThat(engines[0].isPending()).isFalse();
  }

  @Test
  void aClaimedRendezvousCannotBeCancelled() {
    Request send = startSend(0, 1, 0, buffer(LARGE));
    Message claimed = world[1].claim(0, 0, Deadline.NEVER).orElseThrow();
    assertThat(send.cancel()).isFalse();
    claimed.receive(buffer(LARGE));
    send.await();
  }

  @Test
  void anInterruptedBlockingSendIsWithdrawn() {
    connect(0, 1);
    Thread.currentThread().interrupt();
    boolean sent = world[0].send(1, 0, word(1), true);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(sent).isFalse();
    assertThat(peek(1, 0, 0)).isEmpty();
  }

  @Test
  void aReceiveWhoseArenaClosesFailsAndLosesNoMessage() {
    Request receive;
    try (Arena arena = Arena.ofShared()) {
      receive = world[1].startReceive(0, 0, arena.allocate(8), 1);
    }
    engines[1].onSegmentsClosed();
    assertThatThrownBy(receive::await).hasMessageContaining("its arena closed");
    send(0, 1, 0, 1);
    assertThat(receive(1, 0, 0)).isEqualTo(1);
  }

  @Test
  @SuppressWarnings("restricted")
  void aSendWhoseArrayIsFreedFailsOnBothSides() {
    Request send;
    try (Arena arena = Arena.ofShared()) {
      send = startSend(0, 1, 0, job.pe(0).allocate(LARGE).reinterpret(arena, null));
      job.runUntilIdle();
    }
    engines[0].onSegmentsClosed();
    assertThatThrownBy(send::await).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> world[1].receive(0, 0, buffer(LARGE), 1, Deadline.NEVER))
        .hasMessageContaining("PE 0 gave up its send");
  }

  @Test
  @SuppressWarnings("restricted")
  void freeingOneArrayDoesNotSpoilASendFromAnother() {
    Request kept = startSend(0, 1, 1, job.pe(0).allocate(LARGE).copyFrom(noise(1, LARGE)));
    try (Arena arena = Arena.ofShared()) {
      startSend(0, 1, 2, job.pe(0).allocate(LARGE).reinterpret(arena, null));
      job.runUntilIdle();
    }
    engines[0].onSegmentsClosed();
    receiveNoise(1, 0, 1, LARGE);
    kept.await();
  }

  @Test
  void destroyingATeamFailsItsUnmatchedRequestsAndLaterCalls() {
    Mailbox[] team = team(0, 1);
    Request receive = team[0].startReceive(1, 0, word(0), 1);
    Request send = team[0].startSend(1, 0, buffer(LARGE), false);
    job.runUntilIdle();
    team[0].close();
    assertThatThrownBy(receive::await).hasMessageEndingWith("was destroyed");
    assertThatThrownBy(send::await).hasMessageEndingWith("was destroyed");
    assertThatThrownBy(() -> team[0].probe(1, 0, NOW)).hasMessageEndingWith("was destroyed");
  }

  @Test
  void aRendezvousToADestroyedTeamFails() {
    Mailbox[] team = team(0, 1);
    team[1].close();
    assertThatThrownBy(() -> team[0].send(1, 0, word(1), true))
        .hasMessageEndingWith("was destroyed");
  }

  @Test
  void aDestroyedTeamsMessagesGiveTheirCreditBack() {
    Mailbox[] team = exhaustCredit(0, 1);
    // As many again stay with the sender, and arrive only after the team has gone.
    for (int i = 0; i < WINDOW_MESSAGES; i++) {
      team[0].send(1, 0, buffer(EAGER), false);
    }
    team[0].close();
    team[1].close();
    assertThat(staysPending(startSend(0, 1, 0, word(1)))).isFalse();
  }
}
