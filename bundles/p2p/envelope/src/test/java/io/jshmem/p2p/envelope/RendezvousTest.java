package io.jshmem.p2p.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Request;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** Which side moves a large payload depends on where the PEs and the payload are. */
final class RendezvousTest {
  @Test
  void aNeighbourReadsSymmetricMemoryWithoutItsSender() {
    assertThat(arrivesWithoutSender(EngineFixture.Placement.SAME_HOST, true)).isTrue();
  }

  @Test
  void aNeighbourNeedsTheSenderForOtherMemory() {
    assertThat(arrivesWithoutSender(EngineFixture.Placement.SAME_HOST, false)).isFalse();
  }

  @Test
  void aReceiverInTheSameJvmReadsAnyMemoryWithoutItsSender() {
    assertThat(arrivesWithoutSender(EngineFixture.Placement.SAME_JVM, false)).isTrue();
  }

  @Test
  void overANetworkTheSenderStreamsEvenSymmetricMemory() {
    assertThat(arrivesWithoutSender(EngineFixture.Placement.NETWORK, true)).isFalse();
  }

  @Test
  void inOneJvmABlockingSendOfMediumSizeReturnsBeforeItsReceive() {
    EngineFixture pes = new EngineFixture(EngineFixture.Placement.SAME_JVM) {};
    MemorySegment data = EngineFixture.noise(1, 100_000);
    assertThat(pes.world[0].send(1, 1, data, false)).isTrue();
    data.fill((byte) 0);
    pes.receiveNoise(1, 0, 1, 100_000);
  }

  @Test
  void aSenderCannotReplaceABufferThatItsReceiverHasBegunToRead() {
    BorrowedBuffer buffer = new BorrowedBuffer(EngineFixture.word(7));
    assertThat(buffer.read(0, EngineFixture.word(0), 4)).isTrue();
    assertThat(buffer.replaceWithCopy()).isFalse();
  }

  @Test
  void aRevokedBufferIsNotRead() {
    BorrowedBuffer buffer = new BorrowedBuffer(EngineFixture.word(7));
    MemorySegment into = EngineFixture.word(0);
    buffer.revoke();
    assertThat(buffer.read(0, into, 8)).isFalse();
    assertThat(EngineFixture.value(into)).isZero();
  }

  private static boolean arrivesWithoutSender(
      EngineFixture.Placement placement, boolean symmetric) {
    EngineFixture pes = new EngineFixture(placement) {};
    int bytes = 1_100_000; // More than one step of a direct copy.
    MemorySegment data = EngineFixture.noise(1, bytes);
    Request send =
        pes.startSend(0, 1, 0, symmetric ? pes.job.pe(0).allocate(bytes).copyFrom(data) : data);
    pes.job.runUntilIdle();
    pes.job.pe(0).setPaused(true);
    MemorySegment into = EngineFixture.buffer(bytes);
    Request receive = pes.world[1].startReceive(0, 0, into, 1);
    boolean arrived = !pes.staysPending(receive);
    pes.job.pe(0).setPaused(false);
    send.await();
    receive.await();
    assertThat(into.mismatch(data)).isEqualTo(-1);
    return arrived;
  }
}
