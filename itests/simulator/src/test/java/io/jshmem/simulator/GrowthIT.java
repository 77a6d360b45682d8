package io.jshmem.simulator;

import static io.jshmem.simulator.Scheduler.MICROS;
import static io.jshmem.simulator.Scheduler.MILLIS;
import static io.jshmem.simulator.Scheduler.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.bootstrap.hazelcast.SimulatedJoin;
import io.jshmem.consensus.fixed.FixedComponent;
import io.jshmem.control.Cause;
import io.jshmem.control.Command;
import io.jshmem.control.ControlNode;
import io.jshmem.control.Effects;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.Round;
import io.jshmem.control.Timeouts;
import io.jshmem.control.failure.DepartureRelay;
import io.jshmem.names.NameTable;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import io.jshmem.spi.ControlChannel;
import io.jshmem.testkit.SortedTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Counts the messages of a join, a swap and a close, in large jobs that any death aborts. */
class GrowthIT {
  private static final Timeouts TIMEOUTS =
      new Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(30));
  private static final Map<String, String> CHANGES = Map.of("spml", "tcp");

  private final World world = new World(1, null);
  private List<Replica> replicas = List.of();
  private long messages;

  @Test
  void joinTakesAsManyRequestsForEachPeInALargerJob() {
    for (int size : new int[] {128, 1024}) {
      SimulatedJoin join =
          new SimulatedJoin(size, world::now, (task, delay) -> world.after(delay, task));
      // The PEs start within two of their polls, PE 0 last.
      long spread = 2L * size * MILLIS;
      long start = world.now();
      IntStream.range(0, size)
          .forEach(
              pe -> world.after(pe == 0 ? spread : world.between(0, spread), () -> join.start(pe)));
      world.scheduler().runUntil(join::isComplete, 60 * SECONDS);
      System.out.printf(
          "a join of %s PEs: %s requests that read %s entries, in %s ms%n",
          size, join.calls(), join.entriesRead(), (world.now() - start) / MILLIS);
      assertThat(join.isComplete()).isTrue();
      assertThat(join.calls()).isLessThanOrEqualTo(45L * size);
      assertThat(join.entriesRead()).isLessThanOrEqualTo(45L * size);
    }
  }

  @Test
  void swapTakesElevenMessagesForEachPe() {
    assertThat(swap(128)).isLessThanOrEqualTo(11 * 128);
  }

  @Test
  @Tag("thorough")
  void swapOfAThousandPesTakesNoMoreForEach() {
    assertThat(swap(1024)).isLessThanOrEqualTo(11 * 1024);
  }

  @Test
  void closeTakesThreeMessagesForEachPe() {
    assertThat(close(1024, 0)).isEqualTo(3 * 1023);
  }

  @Test
  void peThatClosesLateLearnsOfTheOthersAndCostsOneMessageMore() {
    assertThat(close(1024, 60 * SECONDS)).isEqualTo(3 * 1023 + 1);
  }

  private long swap(int size) {
    List<Member> founders =
        IntStream.range(0, size).mapToObj(pe -> Member.initial(pe, "h" + pe / 64, "")).toList();
    replicas = IntStream.range(0, size).mapToObj(pe -> new Replica(pe, founders)).toList();
    CompletableFuture<byte[]> outcome =
        replicas.getLast().node.proposer().request(new Command.Reconfigure(Cause.SET, CHANGES));
    world.scheduler().runUntil(() -> replicas.stream().allMatch(any -> any.isDone), 30 * SECONDS);
    assertThat(outcome.getNow(null)).isEmpty();
    assertThat(replicas)
        .allSatisfy(replica -> assertThat(replica.node.state().settings()).isEqualTo(CHANGES));
    System.out.println("a swap of " + size + " PEs: " + messages + " messages");
    return messages;
  }

  /** The PEs close within a second, and the last one so much later. */
  private long close(int size, long lateness) {
    List<BitSet> known = IntStream.range(0, size).mapToObj(_ -> new BitSet()).toList();
    BitSet closed = new BitSet();
    DepartureRelay relay =
        new DepartureRelay(
            size,
            new DepartureRelay.Peers() {
              @Override
              public void tell(int pe, BitSet news) {
                assertThat(!news.get(pe) || known.get(size - 1).cardinality() >= size - 1)
                    .as("a PE is released only once all know of the others")
                    .isTrue();
                assertThat(news.stream().allMatch(closed::get)).isTrue();
                messages += pe == 0 ? 0 : 1;
                known.get(pe).or(news);
              }

              @Override
              public void complete(int pe) {}
            });
    for (int pe = 0; pe < size; pe++) {
      int closing = pe;
      messages += pe == 0 ? 0 : 1;
      world.after(
          world.between(0, SECONDS) + (pe == size - 1 ? lateness : 0), () -> closed.set(closing));
    }
    while (!known.getFirst().get(0) && world.now() < lateness + 10 * SECONDS) {
      world.scheduler().runFor(100 * MILLIS);
      relay.poll((BitSet) closed.clone(), world.now()).ifPresent(Runnable::run);
    }
    assertThat(known.subList(1, size)).allMatch(pes -> pes.cardinality() == size);
    System.out.println("a close of " + size + " PEs: " + messages + " messages");
    return messages;
  }

  /** A real control node, whose steps take up to a second and always succeed. */
  private final class Replica implements Effects, ControlChannel {
    final ControlNode node;
    boolean isDone;
    private final int pe;
    private final Queue<Received> arrived = new ArrayDeque<>();

    Replica(int pe, List<Member> founders) {
      this.pe = pe;
      node =
          new ControlNode(
              new ControlNode.Setup(
                  pe, FaultModel.NONE, TIMEOUTS, world::now, this::wake, Optional::empty),
              new FixedComponent()
                  .create(new LogContext(pe, this::wake, founders.size(), () -> this)),
              new JobState(
                  new NameTable(NamedObjects.NAMED_BYTES),
                  new ObjectTable(SortedTable::new, false),
                  founders));
      node.attach(this);
      pollRegularly();
    }

    private void pollRegularly() {
      wake();
      world.after(100 * MILLIS, this::pollRegularly);
    }

    private void wake() {
      world.after(50 * MICROS, () -> node.poll());
    }

    @Override
    public void send(int to, byte[] message) {
      messages++;
      replicas.get(to).arrived.add(new Received(pe, message));
      replicas.get(to).wake();
    }

    @Override
    public Optional<Received> receive() {
      return Optional.ofNullable(arrived.poll());
    }

    @Override
    public boolean isListening(int other) {
      return true;
    }

    @Override
    public boolean isFlushed() {
      return true;
    }

    @Override
    public boolean isCongested() {
      return false;
    }

    @Override
    public void perform(Round round, Consumer<Command.StepDone> report) {
      world.after(
          world.between(MILLIS, SECONDS),
          () -> report.accept(new Command.StepDone(round.step(), Map.of(), "")));
    }

    @Override
    public void finishRound() {
      isDone = true;
    }

    @Override
    public void onMembers(List<Member> members) {}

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
