package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A state machine to which a test applies commands. Each goes to a restored copy too. */
final class TestJob {
  /** Answers each command with how many it has had. */
  static final class Counter implements Extension {
    private int count;

    @Override
    public void apply(RequestId request, Decoder command, JobState job) {
      count++;
      job.reply(request, new byte[] {(byte) count});
    }

    @Override
    public void onMembersChanged(JobState job) {}

    @Override
    public void onAdmission(int pe, Map<String, String> report, JobState job) {}

    @Override
    public boolean isWaiting() {
      return false;
    }

    @Override
    public void write(Encoder out) {
      out.putInt(count);
    }

    @Override
    public void read(Decoder in) {
      count = in.getInt();
    }
  }

  final JobState state;
  private long clock;

  /** Takes a letter for each PE, which names its host. */
  TestJob(String hosts) {
    state =
        new JobState(
            new Counter(),
            new NoObjects(),
            IntStream.range(0, hosts.length())
                .mapToObj(pe -> Member.initial(pe, hosts.substring(pe, pe + 1), "first" + pe))
                .toList());
  }

  MemberId id(int pe) {
    return state.memberTable().get(pe).id();
  }

  List<MemberId> ids(int... pes) {
    return IntStream.of(pes).mapToObj(this::id).toList();
  }

  List<Integer> voters() {
    return state.memberTable().voters().map(Member::pe).toList();
  }

  List<Integer> living() {
    return state.memberTable().living().map(Member::pe).toList();
  }

  /** Applies a member's next command, and returns its sequence number. */
  long send(int pe, Command command) {
    long sequence = state.sessions().lastSequence(pe) + 1;
    apply(new LogEntry(new RequestId(id(pe), sequence), List.of(), command));
    return sequence;
  }

  void sendFromOutside(Command command) {
    apply(LogEntry.unnumbered(MemberId.NOBODY, command));
  }

  void apply(LogEntry entry) {
    JobState copy = new JobState(new Counter(), new NoObjects());
    copy.restore(state.snapshot());
    long index = state.index() + 1;
    state.apply(index, entry.encode());
    copy.apply(index, entry.encode());
    assertThat(copy.snapshot()).as("the state after a restore").isEqualTo(state.snapshot());
  }

  byte[] reply(int pe, long sequence) {
    return state.sessions().replies(pe).get(sequence);
  }

  void beat(int pe) {
    apply(LogEntry.unnumbered(id(pe), new Command.Heartbeat(++clock, 1_000, -1, -1)));
  }

  void suspect(int accuser, int... silent) {
    send(accuser, new Command.Suspect(ids(silent), List.of()));
  }

  void end(int pe) {
    sendFromOutside(new Command.Ended(id(pe), "has ended"));
  }

  void fenceAll() {
    living().forEach(pe -> send(pe, new Command.Fenced(state.index())));
  }

  Round round() {
    return state.round().orElseThrow();
  }

  void report(int pe, String error) {
    send(pe, new Command.StepDone(round().step(), Map.of(), error));
  }

  /** Has all members do the steps of the open round up to a stage, and returns those before it. */
  List<Round.Stage> stepUntil(Round.Stage stage, Map<String, String> report) {
    List<Round.Stage> passed = new ArrayList<>();
    while (round().stage() != stage) {
      passed.add(round().stage());
      long step = round().step();
      living().forEach(pe -> send(pe, new Command.StepDone(step, report, "")));
      assertThat(round().step()).isGreaterThan(step);
    }
    return passed;
  }
}
