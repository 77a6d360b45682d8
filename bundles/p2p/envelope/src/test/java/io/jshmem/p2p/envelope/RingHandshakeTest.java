package io.jshmem.p2p.envelope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.HeapExhaustedException;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(names = {"SAME_HOST", "NETWORK"})
final class RingHandshakeTest extends EngineFixture {
  RingHandshakeTest(Placement placement) {
    super(placement);
  }

  @Test
  void onlyPairsThatExchangeMessagesGetRings() {
    long before = job.pe(2).reservedBytes();
    connect(0, 1);
    assertThat(world[2].startReceive(0, 0, word(0), 1).cancel()).isTrue();
    assertThat(job.pe(2).reservedBytes()).isEqualTo(before);
  }

  @Test
  void bothSidesMayAskAtOnce() {
    startSend(0, 1, 0, word(1));
    startSend(1, 0, 0, word(2));
    assertThat(List.of(receive(1, 0, 0), receive(0, 1, 0))).containsExactly(1L, 2L);
  }

  @Test
  void aReceiverWithoutRoomFailsBothSides() {
    job.pe(1).setFull(true);
    Request receive = world[1].startReceive(0, 0, word(0), 1);
    assertThatThrownBy(() -> send(0, 1, 0, 1))
        .isInstanceOf(HeapExhaustedException.class)
        .hasMessageContaining("PE 1 has no room for messages from PE 0");
    assertThatThrownBy(receive::await).isInstanceOf(HeapExhaustedException.class);
  }

  @Test
  void aSenderWithoutRoomFailsBothSides() {
    job.pe(0).setFull(true);
    Request receive = world[1].startReceive(0, 0, word(0), 1);
    assertThatThrownBy(() -> send(0, 1, 0, 1)).isInstanceOf(HeapExhaustedException.class);
    assertThatThrownBy(receive::await).isInstanceOf(HeapExhaustedException.class);
  }

  @Test
  void aSendWhoseRequestIsRefusedAtOnceFailsAndDoesNotHang() {
    job.pe(1).setFull(true);
    // The peer answers before the request has even returned.
    job.pe(0).setPaused(true);
    job.pe(1).onProgressRequest(job::runUntilIdle);
    Request send = startSend(0, 1, 0, buffer(LARGE));
    assertThatThrownBy(send::test).isInstanceOf(HeapExhaustedException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aProbeFailsWhileTheRefusalHolds(int full) {
    job.pe(full).setFull(true);
    assertThatThrownBy(() -> send(0, 1, 0, 1)).isInstanceOf(HeapExhaustedException.class);
    job.runUntilIdle();
    assertThatThrownBy(() -> world[1].probe(0, 0, Deadline.NEVER))
        .isInstanceOf(HeapExhaustedException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void messagesPassOnceThereIsRoomAgain(int full) {
    job.pe(full).setFull(true);
    assertThatThrownBy(() -> send(0, 1, 0, 1)).isInstanceOf(HeapExhaustedException.class);
    job.runUntilIdle();
    job.pe(full).setFull(false);
    send(0, 1, 0, 2);
    assertThat(receive(1, 0, 0)).isEqualTo(2);
  }

  @Test
  void aRefusalLeavesOtherPairsWorking() {
    connect(2, 1);
    job.pe(1).setFull(true);
    Request receive = world[1].startReceive(2, 0, word(0), 1);
    assertThatThrownBy(() -> send(0, 1, 0, 1)).isInstanceOf(HeapExhaustedException.class);
    send(2, 1, 0, 2);
    assertThat(receive.await().source()).isEqualTo(2);
  }
}
