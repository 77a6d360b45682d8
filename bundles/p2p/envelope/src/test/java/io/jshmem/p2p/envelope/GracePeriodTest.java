package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The two cases in which the engine waits for a time, which is why they run only once. */
final class GracePeriodTest extends EngineFixture {
  GracePeriodTest() {
    super(Placement.SAME_HOST);
  }

  @Test
  void waitsForAnySourceFailOnceAllOtherMembersAreGone() {
    Request first = world[0].startReceive(ANY_SOURCE, 0, word(0), 1);
    Request second = world[0].startReceive(ANY_SOURCE, 0, word(0), 1);
    job.leave(1);
    job.kill(2);
    assertThat(first.await(Duration.ofMillis(60))).isEmpty();
    send(0, 0, 0, 1);
    assertThat(first.await().source()).isZero();
    assertThatThrownBy(() -> world[0].probe(ANY_SOURCE, 0, Deadline.NEVER))
        .hasMessageContaining("whose other PEs are all gone");
    assertThatThrownBy(second::await).isInstanceOf(PeerFailedException.class);
  }

  @Test
  void closeGivesUpASendThatNobodyReceivesAndWarns() {
    Request send = startSend(0, 1, 0, buffer(LARGE));
    engines[0].close();
    assertThatThrownBy(send::await).hasMessage("PE 0 has closed its Shmem");
    assertThat(job.pe(0).log()).singleElement().asString().contains("PE 1 has not received");
    assertThat(peek(1, 0, 0)).isEmpty();
  }
}
