package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.NoMajorityException;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import io.jshmem.spi.StateMachine;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** PE 0 of a job, on a log that the test can stop. */
class ControlNodeTest {
  private final Queue<byte[]> proposals = new ArrayDeque<>();
  private TestJob job;
  private ControlNode node;
  private boolean commits = true;
  private long now;

  @Test
  void requestWithoutAMajorityFailsAndNeverTakesEffect() {
    start("abc");
    run(1);
    commits = false;
    run(7);
    assertThat(node.lease().isLost()).isTrue();
    CompletableFuture<byte[]> refused = count();
    run(1);
    assertThat(refused.exceptionNow()).isInstanceOf(NoMajorityException.class);

    commits = true;
    run(2);
    CompletableFuture<byte[]> next = count();
    run(1);
    assertThat(next.resultNow()).containsExactly(1);
  }

  @Test
  void peThatStartsIsGivenMoreTimeForItsFirstLease() {
    commits = false;
    start("abc");
    run(15);
    assertThat(node.lease().isValid()).isFalse();
    assertThat(node.lease().isLost()).isFalse();

    run(2);
    assertThat(node.lease().isLost()).isTrue();
  }

  @Test
  void peerThatStartsIsGivenMoreTimeForItsFirstHeartbeat() {
    start("abc");
    job.beat(1);
    run(15);
    assertThat(accusers(1)).containsExactly(0);
    assertThat(accusers(2)).isEmpty();

    run(2);
    assertThat(accusers(2)).containsExactly(0);
  }

  @Test
  void leaseOnOneHostHasNoEndUntilThePeOffersToGo() {
    start("aaa");
    run(1);
    commits = false;
    run(7);
    assertThat(node.lease().isValid()).isTrue();

    commits = true;
    job.send(1, new Command.Suspect(List.of(), job.ids(0)));
    job.send(2, new Command.Suspect(List.of(), job.ids(0)));
    run(1);
    commits = false;
    assertThat(node.lease().isValid()).isTrue();
    run(2);
    assertThat(node.lease().isValid()).isFalse();
  }

  private void start(String hosts) {
    job = new TestJob(hosts);
    Timeouts timeouts = new Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(30));
    node =
        new ControlNode(
            new ControlNode.Setup(
                0, FaultModel.PARTITION, timeouts, () -> now, () -> {}, Optional::empty),
            new Log(),
            job.state);
    node.attach(new HealthyPe());
  }

  private void run(int seconds) {
    for (int poll = 0; poll < 50 * seconds; poll++) {
      now += 20_000_000;
      node.poll();
    }
  }

  private CompletableFuture<byte[]> count() {
    return node.proposer().request(new Command.Extended(new byte[0]));
  }

  private List<Integer> accusers(int pe) {
    return job.state
        .suspicions()
        .accusers(job.state.memberTable().get(pe))
        .map(Member::pe)
        .toList();
  }

  private final class Log implements Consensus {
    @Override
    public String address() {
      return "first0";
    }

    @Override
    public void start(StateMachine machine) {}

    @Override
    public void propose(byte[] command) {
      proposals.add(command);
    }

    @Override
    public boolean poll() {
      while (commits && !proposals.isEmpty()) {
        job.apply(LogEntry.decode(proposals.remove()));
      }
      return false;
    }

    @Override
    public void close() {}
  }

  private static final class HealthyPe implements Effects {
    @Override
    public void onMembers(List<Member> members) {}

    @Override
    public void perform(Round round, Consumer<Command.StepDone> report) {}

    @Override
    public void finishRound() {}

    @Override
    public void onMajority(boolean hasMajority) {}

    @Override
    public boolean hasEnded(Member member) {
      return false;
    }

    @Override
    public Link link(Member member) {
      return Link.WORKING;
    }

    @Override
    public boolean isFenced(Member member) {
      return true;
    }

    @Override
    public Member.Status departure(MemberId member) {
      return Member.Status.ACTIVE;
    }
  }
}
