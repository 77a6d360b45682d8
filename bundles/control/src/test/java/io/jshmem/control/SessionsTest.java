package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SessionsTest {
  private final TestJob job = new TestJob("abc");

  @Test
  void repeatedCommandTakesEffectOnce() {
    count(1);
    count(1);
    count(2);

    assertThat(job.reply(0, 2)).containsExactly(2);
  }

  @Test
  void commandThatOvertakesAnotherWaitsForItsRepeat() {
    count(2);
    assertThat(job.reply(0, 2)).isNull();

    count(1);
    count(2);
    assertThat(job.reply(0, 1)).containsExactly(1);
    assertThat(job.reply(0, 2)).containsExactly(2);
  }

  @Test
  void replyStaysUntilItIsCollected() {
    count(1);
    count(2);
    count(3, 1L);

    assertThat(job.state.sessions().replies(0)).containsOnlyKeys(2L, 3L);
  }

  @Test
  void memberThatHasFailedChangesNothing() {
    count(1);
    job.end(0);
    count(1);
    count(2);

    assertThat(job.state.sessions().replies(0)).isEmpty();
    assertThat(job.reply(1, job.send(1, new Command.Extended(new byte[0])))).containsExactly(2);
  }

  private void count(long sequence, Long... collected) {
    job.apply(
        new LogEntry(
            new RequestId(job.id(0), sequence),
            List.of(collected),
            new Command.Extended(new byte[0])));
  }
}
