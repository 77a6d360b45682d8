package io.jshmem.bootstrap.local;

import io.jshmem.PeerFailedException;
import io.jshmem.StartupException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges cards through a {@link Roster}. The file loses its name once the PEs have joined, so
 * nothing is left of it however the job ends. If they have announced notices it keeps the name for
 * the PEs that rejoin, until the last has gone. If somebody removes it while it is needed, the PEs
 * move to a new one.
 */
final class FileRendezvous implements Rendezvous {
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);

  /** How long an interrupt is put off once all PEs are there, as leaving would then fail them. */
  private static final Duration FIRST_CARDS = Duration.ofSeconds(2);

  private final Job job;
  private final MeetingPlace place;

  /** Those that some PE has not left yet, the oldest first. Guarded by this. */
  private final List<Roster> earlier = new ArrayList<>();

  private volatile Roster roster;
  private volatile List<Integer> awaited = List.of();
  private @Nullable Map<String, String> notice;
  private long round;
  private boolean closed;
  private boolean failedToMove;

  FileRendezvous(Job job, MeetingPlace place) throws IOException {
    this.job = job;
    this.place = place;
    this.roster = Roster.enter(place, job, null);
  }

  @Override
  public List<Map<String, String>> exchange(Map<String, String> card) {
    long start = System.nanoTime();
    try {
      if (round == 0 && !awaitEverybody(start)) {
        return List.of();
      }
      long deafUntil = System.nanoTime() + (round == 0 ? FIRST_CARDS.toNanos() : 0);
      roster.post(++round, card);
      List<Map<String, String>> cards = new ArrayList<>();
      while (cards.size() < job.size()) {
        int pe = cards.size();
        // Asked first, because a PE may post its card and then end.
        boolean alive = isAlive(pe);
        Optional<Map<String, String>> posted = roster.read(pe, round);
        if (posted.isPresent()) {
          cards.add(posted.get());
        } else if (!alive) {
          throw new StartupException(
              "PE " + pe + " ended while the job was starting",
              new PeerFailedException(pe, "PE " + pe + " is gone"));
        } else if (System.nanoTime() - deafUntil >= 0 && givesUp(start)) {
          throw notJoined(List.of(pe));
        } else {
          pause(start, List.of(pe));
        }
      }
      return cards;
    } catch (IOException e) {
      throw unusable(place, e);
    } finally {
      awaited = List.of();
    }
  }

  @Override
  public Optional<String> awaited() {
    return Optional.of(awaited)
        .filter(pes -> !pes.isEmpty())
        .map(pes -> "PEs " + pes + " to join the job '" + job.name() + "' on this host");
  }

  @Override
  public synchronized boolean isAlive(int pe) {
    try {
      // In the order in which PEs move, as they enter the next before they leave the last.
      for (Roster old : earlier) {
        if (old.isPresent(pe)) {
          return true;
        }
      }
      return roster.isPresent(pe);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void joined() {
    try {
      if (notice == null) {
        roster.unlink();
      }
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's file in " + place + ": " + e);
    }
  }

  @Override
  public synchronized void announce(Map<String, String> next) {
    notice = next;
    refresh();
    try {
      roster.announce(next);
    } catch (IOException e) {
      throw unusable(place, e);
    }
  }

  @Override
  public synchronized List<Map<String, String>> notices() {
    refresh();
    List<Map<String, String>> notices = new ArrayList<>();
    try {
      for (int pe = 0; pe < job.size(); pe++) {
        if (pe != job.pe()) {
          noticeOf(pe).filter(found -> !found.isEmpty()).ifPresent(notices::add);
        }
      }
    } catch (IOException e) {
      throw unusable(place, e);
    }
    return notices;
  }

  @Override
  public synchronized void refresh() {
    if (notice == null || closed) {
      return;
    }
    try {
      if (!roster.isAt(place)) {
        Roster next = Roster.enter(place, job, notice);
        earlier.add(roster);
        roster = next;
      }
      while (!earlier.isEmpty() && haveAllMovedFrom(earlier.getFirst())) {
        leave(earlier.removeFirst());
      }
      failedToMove = false;
    } catch (IOException | StartupException e) {
      if (!failedToMove) {
        job.log(
            System.Logger.Level.WARNING,
            "no PE can return until the job's file in " + place + " is made again: " + e);
      }
      failedToMove = true;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    earlier.forEach(this::leave);
    earlier.clear();
    leave(roster);
  }

  static StartupException unusable(Object folder, IOException cause) {
    return new StartupException(
        "cannot meet the other PEs in "
            + folder
            + " ("
            + cause
            + "); set bootstrap.local.directory to a folder that they can all write",
        cause);
  }

  private Optional<Map<String, String>> noticeOf(int pe) throws IOException {
    Optional<Map<String, String>> latest = Optional.empty();
    for (Roster old : earlier) {
      latest = old.isPresent(pe) ? old.notice(pe) : latest;
    }
    return roster.hasNotice(pe) && roster.isPresent(pe) ? roster.notice(pe) : latest;
  }

  private boolean haveAllMovedFrom(Roster old) throws IOException {
    for (int pe = 0; pe < job.size(); pe++) {
      if (old.isPresent(pe) && !roster.isPresent(pe)) {
        return false;
      }
    }
    return true;
  }

  private void leave(Roster left) {
    try (left) {
      // Those still waiting or running need the name, for a PE that is started again in this one's
      // place.
      left.withdraw(job.size());
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's file in " + place + ": " + e);
    }
  }

  /** Returns false if the job is running already. */
  private boolean awaitEverybody(long start) throws IOException {
    List<Integer> all = IntStream.range(0, job.size()).boxed().toList();
    List<Integer> missing = all;
    Deadline check = Deadline.after(CHECK_INTERVAL);
    while (true) {
      boolean givesUp = givesUp(start);
      boolean moves = false;
      if (check.nanosLeft() <= 0) {
        check = Deadline.after(CHECK_INTERVAL);
        moves = !roster.isAt(place);
      }
      missing = missingAmong(missing);
      if (!notices().isEmpty()) {
        return false;
      }
      if (missing.isEmpty() || givesUp || moves) {
        // Under one lock, so that a PE never leaves after another has seen that all are there.
        try (var _ = roster.lockEntrance()) {
          missing = missingAmong(all);
          if (missing.isEmpty()) {
            break;
          } else if (givesUp || moves) {
            roster.endPresence();
          }
        }
      }
      if (givesUp) {
        throw notJoined(missing);
      } else if (moves) {
        leave(roster);
        roster = Roster.enter(place, job, null);
        missing = all;
      } else {
        pause(start, missing);
      }
    }
    return true;
  }

  private List<Integer> missingAmong(List<Integer> pes) throws IOException {
    List<Integer> missing = new ArrayList<>();
    for (int pe : pes) {
      boolean isPresent = roster.isPresent(pe);
      if (isPresent) {
        requireSameSize(pe);
      }
      // One that is further on belongs to a job that is about to run.
      if (!isPresent || !roster.isForming(pe)) {
        missing.add(pe);
      }
    }
    return missing;
  }

  private void requireSameSize(int pe) throws IOException {
    long size = roster.jobSize(pe);
    if (size != job.size()) {
      // Stays for a few of that PE's looks, so that it too ends with the cause and not a time-out.
      LockSupport.parkNanos(10 * LONGEST_PAUSE_NANOS);
      throw new StartupException(
          "PE "
              + pe
              + " has job.size="
              + size
              + " but PE "
              + job.pe()
              + " has job.size="
              + job.size()
              + "; every PE must have the same");
    }
  }

  private boolean givesUp(long start) {
    return Thread.currentThread().isInterrupted()
        || System.nanoTime() - start > job.joinTimeout().toNanos();
  }

  private void pause(long start, List<Integer> missing) {
    awaited = missing;
    Roster.pause(Math.clamp((System.nanoTime() - start) / 32, 200_000, LONGEST_PAUSE_NANOS));
  }

  private StartupException notJoined(List<Integer> missing) {
    if (Thread.currentThread().isInterrupted()) {
      return new StartupException("interrupted while waiting for PEs " + missing + " to join");
    }
    return new StartupException(
        "PEs "
            + missing
            + " of the job '"
            + job.name()
            + "' did not join within "
            + job.joinTimeout().toMillis()
            + " ms; start all "
            + job.size()
            + " as one user and with the same job.name, or raise job.join-timeout");
  }
}
