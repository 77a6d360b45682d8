package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(names = {"SAME_HOST", "NETWORK"})
final class DepartureTest extends EngineFixture {
  DepartureTest(Placement placement) {
    super(placement);
  }

  @Test
  void aDeathFailsTheRequestsThatNeedThatPeAndNoOthers() {
    Request receive = world[0].startReceive(1, 0, word(0), 1);
    Request send = startSend(0, 1, 0, buffer(LARGE));
    Request other = world[0].startReceive(2, 0, word(0), 1);
    Request wildcard = world[0].startReceive(ANY_SOURCE, 0, word(0), 1);
    job.runUntilIdle();
    job.kill(1);
    assertThatThrownBy(receive::await).isInstanceOf(PeerFailedException.class);
    assertThatThrownBy(send::await).isInstanceOf(PeerFailedException.class);
    send(2, 0, 0, 1);
    send(2, 0, 0, 2);
    Request.awaitAll(other, wildcard);
  }

  @Test
  void laterCallsThatNeedADeadPeFail() {
    job.kill(1);
    assertThatThrownBy(() -> send(0, 1, 0, 1)).isInstanceOf(PeerFailedException.class);
    assertThatThrownBy(() -> receive(0, 1, 0)).isInstanceOf(PeerFailedException.class);
    assertThatThrownBy(() -> world[0].probe(1, 0, Deadline.NEVER))
        .isInstanceOf(PeerFailedException.class);
  }

  @Test
  void whatAPeSentBeforeItLeftIsStillReceived() {
    connect(1, 0);
    job.pe(0).setPaused(true);
    send(1, 0, 0, 7);
    job.leave(1);
    assertThatThrownBy(() -> receive(0, 1, 1)).isInstanceOf(PeerFailedException.class);
    assertThat(receive(0, 1, 0)).isEqualTo(7);
  }

  @Test
  void aReceiveFailsIfItsSenderDiesInMidStream() {
    startSend(1, 0, 0, buffer(LARGE));
    job.runUntilIdle();
    Request receive = world[0].startReceive(1, 0, buffer(LARGE), 1);
    job.step();
    job.kill(1);
    assertThatThrownBy(receive::await).isInstanceOf(PeerFailedException.class);
  }

  @Test
  void aPeThatRejoinsGetsNewRingsAndTheOldOnesAreGivenBack() {
    long before = job.pe(0).reservedBytes();
    connect(0, 1);
    Request stale = world[0].startReceive(1, 0, word(0), 1);
    job.kill(1);
    job.rejoin(1);
    assertThat(job.pe(0).reservedBytes()).isEqualTo(before);
    assertThatThrownBy(stale::await).isInstanceOf(PeerFailedException.class);
    openEngine(1);
    Mailbox[] team = team(0, 1);
    team[1].send(0, 0, word(5), false);
    assertThat(team[0].receive(1, 0, word(0), 1, Deadline.NEVER).bytes()).isEqualTo(8);
  }

  @Test
  void closeDeliversWhatWasReportedAsSentEvenWithoutCredit() {
    exhaustCredit(0, 1);
    IntStream.range(0, 100).forEach(i -> send(0, 1, 0, i));
    engines[0].close();
    job.leave(0);
    IntStream.range(0, 100).forEach(i -> assertThat(receive(1, 0, 0)).isEqualTo(i));
  }

  @Test
  void closeFailsPostedReceivesAndLaterCalls() {
    Request receive = world[0].startReceive(1, 0, word(0), 1);
    engines[0].close();
    assertThatThrownBy(receive::await).hasMessage("PE 0 has closed its Shmem");
    assertThatThrownBy(() -> send(0, 1, 0, 1)).hasMessage("PE 0 has closed its Shmem");
    assertThatThrownBy(() -> receive(0, 1, 0)).hasMessage("PE 0 has closed its Shmem");
  }

  @Test
  void closeLetsAMatchedSendFinish() {
    Request receive = world[1].startReceive(0, 0, buffer(LARGE), 1);
    Request send = startSend(0, 1, 0, buffer(LARGE));
    engines[0].close();
    assertThat(send.test()).isPresent();
    job.leave(0);
    assertThat(receive.await().bytes()).isEqualTo(LARGE);
  }

  @Test
  void closeDoesNotWaitForABufferedMessageThatWasOnlyClaimed() {
    exhaustCredit(0, 1);
    send(0, 1, 0, 1);
    assertThat(world[1].claim(0, 0, Deadline.NEVER)).isPresent();
    engines[1].close();
    job.runUntilIdle();
    assertThat(engines[0].isPending()).isFalse();
    engines[0].close();
  }

  @Test
  void closeReleasesTheSenderOfAMessageThatWasOnlyClaimed() {
    Request send = startSend(0, 1, 0, buffer(LARGE));
    assertThat(world[1].claim(0, 0, Deadline.NEVER)).isPresent();
    engines[1].close();
    assertThat(staysPending(send)).isFalse();
  }
}
