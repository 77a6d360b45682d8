package io.jshmem.names;

import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.RequestId;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Takes the {@link NameOperation}s under way through their stages. Those on one name go in order,
 * and the others side by side. Part of the state machine.
 */
final class NameOperations {
  private final Entries entries;
  private final Versions versions;
  private final NavigableMap<Long, NameOperation> open = new TreeMap<>();

  /** The PEs that a creation has stopped waiting for, and that have not responded since. */
  private final SortedSet<Integer> lagging = new TreeSet<>();

  private long lastId;

  NameOperations(Entries entries, Versions versions) {
    this.entries = entries;
    this.versions = versions;
  }

  NavigableMap<Long, NameOperation> open() {
    return Collections.unmodifiableNavigableMap(open);
  }

  boolean isLagging(int pe) {
    return lagging.contains(pe);
  }

  void begin(RequestId request, NameCommand.Begin begin) {
    lastId++;
    open.put(
        lastId, new NameOperation(lastId, request, begin.kind(), begin.entry(), begin.mapped()));
  }

  void report(MemberId member, NameCommand.Report report) {
    NameOperation operation = open.get(report.operation());
    if (operation == null) {
      return;
    }
    boolean hasZeroed = operation.awaitsProposer() && member.equals(operation.proposer());
    if (report.stage() != operation.stage && !hasZeroed) {
      return;
    }
    operation.reported.add(member);
    if (hasZeroed) {
      operation.nextStep();
    }
    if (!report.outcome().isFailure()) {
      if (operation.kind == NameOperation.Kind.RESET
          && operation.stage == NameOperation.Stage.PREPARING) {
        entries.lost.reset(operation.entry.serial(), member.pe());
      }
    } else if (!operation.outcome.isFailure() && !operation.hasRemoved()) {
      operation.outcome = report.outcome();
    }
  }

  void noteOverdue(NameCommand.Overdue overdue) {
    NameOperation operation = open.get(overdue.operation());
    if (operation != null && operation.step == overdue.step()) {
      operation.isOverdue = true;
    }
  }

  void noteResumed(int pe) {
    lagging.remove(pe);
  }

  /** Takes every step that can be taken. */
  void advance(JobState job) {
    for (boolean hasMoved = true; hasMoved; ) {
      hasMoved = false;
      for (NameOperation operation : List.copyOf(open.values())) {
        long step = operation.step;
        switch (operation.stage) {
          case WAITING -> start(operation, job);
          case PREPARING -> decide(operation, job);
          case CANCELLED -> awaitProposer(operation, job);
          case FINISHING -> finish(operation, job);
        }
        hasMoved |= step != operation.step;
      }
    }
  }

  void write(Encoder out) {
    out.putLong(lastId)
        .putAll(lagging, out::putInt)
        .putAll(open.values(), operation -> operation.write(out));
  }

  void read(Decoder in) {
    lastId = in.getLong();
    lagging.clear();
    lagging.addAll(in.getAll(in::getInt));
    open.clear();
    for (NameOperation operation : in.getAll(() -> NameOperation.read(in))) {
      open.put(operation.id, operation);
      if (operation.holdsRange) {
        var _ = entries.take(operation.entry);
      }
    }
  }

  private void start(NameOperation operation, JobState job) {
    if (!isListening(operation.proposer(), job)) {
      end(operation, job);
      return;
    }
    if (before(operation).anyMatch(earlier -> earlier.blocks(operation))) {
      return;
    }
    Optional<Entry> present = entries.find(operation.entry.name());
    boolean isNeeded =
        switch (operation.kind) {
          case CREATE -> present.isEmpty();
          case REMOVE -> present.isPresent();
          case RESET -> present.filter(entry -> !entry.isLock()).isPresent();
          case FORCE, FLUSH -> true;
        };
    if (!isNeeded) {
      operation.outcome = Outcome.nothing(versions.current());
      end(operation, job);
    } else if (operation.kind == NameOperation.Kind.CREATE) {
      reserve(operation, job);
    } else {
      operation.entry = present.orElse(operation.entry);
      operation.version = versions.current();
      operation.enter(NameOperation.Stage.PREPARING);
    }
  }

  private void reserve(NameOperation creation, JobState job) {
    Optional<Entry> placed = entries.allocate(creation.entry);
    if (placed.isPresent()) {
      creation.entry = placed.get();
      creation.holdsRange = true;
      creation.enter(NameOperation.Stage.PREPARING);
    } else if (creation.entry.footprint(entries.lockBytes) > entries.unused()
        || before(creation).noneMatch(earlier -> mayFreeRange(earlier, job))) {
      creation.outcome = new Outcome(Outcome.Status.NO_ROOM, 0, entries.unused(), "");
      end(creation, job);
    }
  }

  private void decide(NameOperation operation, JobState job) {
    if (operation.kind == NameOperation.Kind.CREATE) {
      decideCreation(operation, job);
    } else if (operation.outcome.isFailure()) {
      operation.enter(NameOperation.Stage.FINISHING);
    } else if (missing(operation, job).findAny().isEmpty()) {
      switch (operation.kind) {
        case REMOVE -> remove(operation, job);
        case FLUSH -> end(operation, job);
        default -> operation.enter(NameOperation.Stage.FINISHING);
      }
    }
  }

  /**
   * A member whose part the proposer has zeroed only tests its journal, and is skipped if it is
   * slow. One that has rejoined meanwhile is not among the mapped, and so zeroes its own part.
   */
  private void decideCreation(NameOperation creation, JobState job) {
    if (entries.find(creation.entry.name()).isPresent()) {
      creation.outcome = Outcome.nothing(versions.current());
      answer(creation, job);
      creation.enter(NameOperation.Stage.CANCELLED);
    } else if (creation.outcome.isFailure()
        || (creation.awaitsProposer() && !isListening(creation.proposer(), job))) {
      creation.enter(NameOperation.Stage.CANCELLED);
    } else if (!creation.awaitsProposer()
        && !job.isAdmitting()
        && missing(creation, job)
            .allMatch(
                slow ->
                    creation.mapped.contains(slow)
                        && (creation.isOverdue || isLagging(slow.pe())))) {
      missing(creation, job).forEach(slow -> lagging.add(slow.pe()));
      entries.add(
          creation.entry.placed(versions.next(), creation.entry.offset()), job.memberTable());
      creation.holdsRange = false;
      creation.outcome = Outcome.done(versions.current());
      end(creation, job);
    }
  }

  private void remove(NameOperation removal, JobState job) {
    if (!job.isAdmitting()) {
      entries.remove(removal.entry);
      removal.holdsRange = true;
      removal.version = versions.next();
      removal.outcome = Outcome.done(removal.version);
      removal.enter(NameOperation.Stage.FINISHING);
    }
  }

  private void awaitProposer(NameOperation creation, JobState job) {
    if (!creation.awaitsProposer() || hasEnded(creation.proposer(), job)) {
      creation.enter(NameOperation.Stage.FINISHING);
    } else if (!isListening(creation.proposer(), job) || creation.isOverdue) {
      answer(creation, job);
    }
  }

  /** The caller waits briefly for the pages to be released, because its next call may need them. */
  private void finish(NameOperation operation, JobState job) {
    if (missing(operation, job).findAny().isEmpty()) {
      end(operation, job);
    } else if (operation.holdsRange && operation.isOverdue) {
      answer(operation, job);
    }
  }

  private void end(NameOperation operation, JobState job) {
    answer(operation, job);
    if (operation.holdsRange) {
      entries.free(operation.entry);
    }
    open.remove(operation.id);
    operation.nextStep();
  }

  private static void answer(NameOperation operation, JobState job) {
    if (!operation.isAnswered) {
      operation.isAnswered = true;
      job.reply(operation.request, operation.outcome.toBytes());
    }
  }

  private Stream<NameOperation> before(NameOperation operation) {
    return open.headMap(operation.id).values().stream();
  }

  private Stream<MemberId> missing(NameOperation operation, JobState job) {
    return job.memberTable()
        .listening()
        .map(Member::id)
        .filter(member -> !operation.reported.contains(member))
        .filter(member -> operation.involves(member, versions.isStored()));
  }

  /** The range of a proposer that was expelled may stay taken for good. */
  private static boolean mayFreeRange(NameOperation operation, JobState job) {
    return operation.holdsRange
        && (!operation.awaitsProposer() || isListening(operation.proposer(), job));
  }

  private static boolean isListening(MemberId id, JobState job) {
    return job.memberTable().isLiving(id) && job.memberTable().get(id.pe()).isListening();
  }

  private static boolean hasEnded(MemberId id, JobState job) {
    Member member = job.memberTable().get(id.pe());
    return !member.id().equals(id)
        || member.status() == Member.Status.ENDED
        || member.status() == Member.Status.GONE;
  }
}
