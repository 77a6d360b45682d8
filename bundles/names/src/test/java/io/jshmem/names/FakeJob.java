package io.jshmem.names;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Command;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.ObjectState;
import io.jshmem.control.TestEntries;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Some {@link FakePe}s around a log that commits each command at once. */
final class FakeJob {
  /** It ignores every call. */
  static final ObjectState NO_OBJECTS =
      (ObjectState)
          Proxy.newProxyInstance(
              ObjectState.class.getClassLoader(),
              new Class<?>[] {ObjectState.class},
              (_, _, _) -> null);

  static final long NAMED_BYTES = 64 << 10;
  static final long LOCK_BYTES = 256;
  static final long WALL_CLOCK = 1_800_000_000_000_000_000L;

  final NameTable table = new NameTable(NAMED_BYTES);
  final JobState state;
  final List<byte[]> log = new ArrayList<>();
  final List<FakePe> pes = new ArrayList<>();
  private final String hosts;
  private long now;

  /** Takes a letter for each PE, which names its host. */
  private FakeJob(String hosts) {
    this.hosts = hosts;
    List<Member> initialMembers =
        IntStream.range(0, hosts.length())
            .mapToObj(pe -> Member.initial(pe, hosts.substring(pe, pe + 1), "address " + pe))
            .toList();
    this.state = new JobState(table, NO_OBJECTS, initialMembers);
    initialMembers.forEach(founder -> pes.add(new FakePe(this, founder.id())));
  }

  static FakeJob withoutStore(String hosts) {
    FakeJob job = new FakeJob(hosts);
    for (FakePe pe : job.pes) {
      var _ = pe.driver.start(0);
    }
    job.runUntilIdle();
    return job;
  }

  static FakeJob withStore(String hosts) {
    return fromStore(hosts, List.of(), 0, WALL_CLOCK);
  }

  static FakeJob fromStore(String hosts, List<Entry> entries, long version, long wallClock) {
    FakeJob job = new FakeJob(hosts);
    RecoveredState own =
        new RecoveredState(entries, AbsentPes.UNKNOWN, version, _ -> true, true, Set.of(), false);
    job.pe(0).driver.load(own, version, wallClock);
    job.pes.forEach(
        pe -> pe.recover(new RecoveryPlan(job.await(pe.driver.loaded()), own), version));
    job.runUntilIdle();
    return job;
  }

  FakePe pe(int pe) {
    return pes.get(pe);
  }

  String hostOf(int pe) {
    return hosts.substring(pe, pe + 1);
  }

  void append(byte[] entry) {
    log.add(entry);
    state.apply(log.size(), entry);
  }

  /** Runs until nothing is left to do at this time. */
  void runUntilIdle() {
    for (boolean hasMoved = true; hasMoved; ) {
      hasMoved = false;
      for (FakePe pe : pes) {
        hasMoved |= pe.step(now);
      }
    }
  }

  void step(int pe) {
    var _ = pe(pe).step(now);
  }

  void pass(Duration time) {
    for (long end = now + time.toNanos(); now < end; now += Duration.ofMillis(100).toNanos()) {
      runUntilIdle();
    }
  }

  /** Returns a result that must come with no time passing. */
  <T> T await(CompletableFuture<T> result) {
    runUntilIdle();
    assertThat(result).isDone();
    return result.join();
  }

  Entry create(int pe, Entry wanted) {
    assertThat(await(pe(pe).driver.create(wanted)).status()).isEqualTo(Outcome.Status.DONE);
    return requireNonNull(pe(pe).shown.get(wanted.name()));
  }

  void kill(int pe) {
    pe(pe).isPaused = true;
    append(TestEntries.fromOutside(new Command.Ended(pe(pe).id, "was killed")));
  }

  /** Has all others suspect a PE, which goes on running. */
  void expel(int pe) {
    living()
        .filter(other -> other.id.pe() != pe)
        .forEach(other -> other.submit(new Command.Suspect(List.of(pe(pe).id), List.of())));
    assertThat(state.memberTable().get(pe).status()).isEqualTo(Member.Status.EXPELLED);
  }

  void fence() {
    living().forEach(pe -> pe.submit(new Command.Fenced(state.index())));
    runUntilIdle();
  }

  /** Takes a PE that has failed up to where it catches up. */
  void invite(int pe) {
    fence();
    append(TestEntries.fromOutside(join(pe, Map.of())));
    finishStep();
    assertThat(state.isAdmitting()).isTrue();
  }

  /** Ends what {@link #invite} has begun. */
  void admit(int pe, RecoveredState own) {
    int incarnation = pes.stream().mapToInt(any -> any.id.incarnation()).max().orElseThrow() + 1;
    pes.set(pe, new FakePe(this, new MemberId(pe, incarnation)));
    RecoveryPlan plan = new RecoveryPlan(table.viewForRejoin(pe), own);
    pe(pe).recover(plan, plan.view().version());
    append(TestEntries.fromOutside(join(pe, plan.report())));
    finishStep();
    runUntilIdle();
  }

  private Command join(int pe, Map<String, String> report) {
    String attemptId = "after " + state.memberTable().get(pe).id();
    return new Command.Join(pe, attemptId, hostOf(pe), "address", report);
  }

  private void finishStep() {
    long step = state.round().orElseThrow().step();
    living().forEach(pe -> pe.submit(new Command.StepDone(step, Map.of(), "")));
  }

  private Stream<FakePe> living() {
    return pes.stream().filter(pe -> state.memberTable().isLiving(pe.id));
  }
}
