package io.jshmem.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link Round}s, one at a time and in the order of their requests. Part of the state
 * machine.
 */
final class Rounds {
  /** What the rounds change in the rest of the state. */
  interface Outcomes {
    void reply(RequestId request, byte[] reply);

    void admit(Command.Join join);

    void expel(MemberId member, String cause);

    /** Called when {@link Rounds#isAdmitting} has changed. */
    void onAdmitting();
  }

  private record Request(RequestId id, Command.Subject subject) {}

  private final MemberTable members;
  private final Outcomes outcomes;

  /** The request of the open round comes first. */
  private final Deque<Request> requests = new ArrayDeque<>();

  private final SortedMap<String, String> settings = new TreeMap<>();

  /** By PE, the last attempt to rejoin that is over. Copies of its request may still come. */
  private final SortedMap<Integer, String> endedAttempts = new TreeMap<>();

  private SortedMap<Integer, Map<String, String>> reports = new TreeMap<>();
  private @Nullable Round round;
  private long steps;
  private long joinRequests;

  Rounds(MemberTable members, Outcomes outcomes) {
    this.members = members;
    this.outcomes = outcomes;
  }

  @Nullable Round open() {
    return round;
  }

  Map<String, String> settings() {
    return Map.copyOf(settings);
  }

  /** Returns a count that rises for as long as the PE that rejoins repeats its request. */
  long joinRequests() {
    return joinRequests;
  }

  boolean isAdmitting() {
    return isAt(Round.Stage.CATCH_UP) || isAt(Round.Stage.ADMIT);
  }

  boolean hasExpired(Command.Join join) {
    return join.attemptId().equals(endedAttempts.get(join.pe()));
  }

  void reconfigure(RequestId id, Command.Reconfigure change) {
    requests.add(new Request(id, change));
    advance();
  }

  void join(RequestId id, Command.Join join) {
    if (round != null && round.isAttempt(join.attemptId())) {
      joinRequests++;
      if (isAt(Round.Stage.CATCH_UP) && !join.report().isEmpty()) {
        round = new Round(round.id(), join, Round.Stage.ADMIT, ++steps, new TreeMap<>());
        reports.put(join.pe(), Map.of());
        outcomes.admit(join);
      }
    } else if (join.report().isEmpty()
        && !hasExpired(join)
        && requests.stream()
            .noneMatch(
                any -> any.subject instanceof Command.Join other && other.pe() == join.pe())) {
      requests.add(new Request(id, join));
    }
    advance();
  }

  void withdraw(String attemptId) {
    if (round != null && round.isAttempt(attemptId)) {
      fail("it has given up");
    } else {
      requests.removeIf(
          any -> any.subject instanceof Command.Join join && join.attemptId().equals(attemptId));
    }
    advance();
  }

  void report(int pe, Command.StepDone done) {
    if (round == null || round.step() != done.step()) {
      return;
    }
    // A commit cannot be undone. A PE on which it fails removes itself from the job.
    if (done.error().isEmpty() || isAt(Round.Stage.COMMIT)) {
      reports.put(pe, done.report());
    } else {
      fail(done.error());
    }
    advance();
  }

  void timeOut(long step) {
    if (round != null && round.step() == step && !isAt(Round.Stage.COMMIT)) {
      fail("PEs " + awaited().toList() + " did not answer in time (route.timeout)");
      advance();
    }
  }

  /**
   * Aborts a rejoin when a member fails, because the PE that rejoins would wait in vain for that
   * member.
   */
  void onFailure() {
    if (isAt(Round.Stage.RESPOND) || isAt(Round.Stage.CATCH_UP)) {
      fail("a member has failed");
    }
  }

  /** Takes every step whose reports are in, and opens the next round when one ends. */
  void advance() {
    while (round == null
        ? !requests.isEmpty()
        : !isAt(Round.Stage.CATCH_UP) && awaited().findAny().isEmpty()) {
      if (round == null) {
        begin(requests.element().subject);
      } else {
        nextStep(round);
      }
    }
  }

  void write(Encoder out) {
    out.putLong(steps).putLong(joinRequests).putTexts(settings);
    out.putAll(
        endedAttempts.entrySet(), each -> out.putInt(each.getKey()).putText(each.getValue()));
    out.putAll(requests, request -> CommandCodec.write(request.subject, request.id.write(out)));
    Round.writeReports(reports, out);
    out.putAll(round == null ? List.<Round>of() : List.of(round), open -> open.write(out));
  }

  void read(Decoder in) {
    steps = in.getLong();
    joinRequests = in.getLong();
    settings.clear();
    settings.putAll(in.getTexts());
    endedAttempts.clear();
    in.repeat(() -> endedAttempts.put(in.getInt(), in.getText()));
    requests.clear();
    in.repeat(
        () ->
            requests.add(new Request(RequestId.read(in), (Command.Subject) CommandCodec.read(in))));
    reports = Round.readReports(in);
    round = in.getAll(() -> Round.read(in)).stream().findAny().orElse(null);
  }

  private void begin(Command.Subject subject) {
    if (subject instanceof Command.Join join
        && !(members.get(join.pe()).hasFailed() && members.isFenced())) {
      requests.remove();
      return;
    }
    Round.Stage first = subject instanceof Command.Join ? Round.Stage.RESPOND : Round.Stage.PREPARE;
    steps++;
    round = new Round(steps, subject, first, steps, new TreeMap<>());
  }

  private void nextStep(Round done) {
    reports.keySet().removeIf(pe -> !members.get(pe).isListening());
    switch (done.stage()) {
      case PREPARE, START_ALL -> {
        if (newAtomics(reports).size() > 1) {
          fail("the PEs would not all have the same atomic component");
        } else {
          boolean startsAll =
              isAt(Round.Stage.PREPARE) && Round.needAllTransports(reports.values());
          step(done, startsAll ? Round.Stage.START_ALL : Round.Stage.CONNECT, reports);
        }
      }
      case CONNECT, HOLD -> {
        if (isAt(Round.Stage.CONNECT) && !newAtomics(done.reports()).contains("")) {
          step(done, Round.Stage.HOLD, new TreeMap<>());
        } else {
          settings.putAll(((Command.Reconfigure) done.subject()).changes());
          settings.values().removeIf(String::isEmpty);
          step(done, Round.Stage.COMMIT, new TreeMap<>());
        }
      }
      case RESPOND -> {
        step(done, Round.Stage.CATCH_UP, reports);
        outcomes.onAdmitting();
      }
      default -> end("");
    }
  }

  private void step(Round last, Round.Stage next, SortedMap<Integer, Map<String, String>> results) {
    round = new Round(last.id(), last.subject(), next, ++steps, results);
    reports = new TreeMap<>();
  }

  private void fail(String error) {
    Round failed = requireNonNull(round);
    end(error);
    if (failed.stage() == Round.Stage.ADMIT && failed.subject() instanceof Command.Join join) {
      outcomes.expel(members.get(join.pe()).id(), "could not rejoin: " + error);
    }
  }

  private void end(String error) {
    boolean wasAdmitting = isAdmitting();
    Request request = requests.remove();
    round = null;
    reports = new TreeMap<>();
    if (!(request.subject instanceof Command.Join join)) {
      outcomes.reply(request.id, error.getBytes(UTF_8));
    } else if (wasAdmitting) {
      endedAttempts.put(join.pe(), join.attemptId());
      outcomes.onAdmitting();
    }
  }

  private boolean isAt(Round.Stage stage) {
    return round != null && round.stage() == stage;
  }

  private Stream<Integer> awaited() {
    return members.listening().map(Member::pe).filter(pe -> !reports.containsKey(pe));
  }

  private static Set<String> newAtomics(SortedMap<Integer, Map<String, String>> reports) {
    return reports.values().stream()
        .map(report -> report.getOrDefault(Round.NEW_ATOMIC, ""))
        .collect(Collectors.toSet());
  }
}
