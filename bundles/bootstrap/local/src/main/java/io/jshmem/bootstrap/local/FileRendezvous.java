package io.jshmem.bootstrap.local;

import io.jshmem.PeerFailedException;
import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Exchanges cards through a {@link Roster}. The file loses its name as soon as every PE has it
 * open, so nothing is left of it however the job ends. In a job that outlives failures it keeps the
 * name for the PEs that return, until the last has gone.
 */
final class FileRendezvous implements Rendezvous {
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;

  private final Job job;
  private final Path file;
  private final Roster roster;
  private long round;
  private boolean named = true;

  private FileRendezvous(Job job, Path file, Roster roster) {
    this.job = job;
    this.file = file;
    this.roster = roster;
  }

  static FileRendezvous join(Job job, Path file) {
    if (!job.outlivesFailures()) {
      job.temporary(file);
    }
    try {
      return new FileRendezvous(job, file, Roster.enter(file, job));
    } catch (IOException e) {
      throw unusable(file, e);
    }
  }

  @Override
  public List<Map<String, String>> exchange(Map<String, String> card) {
    long start = System.nanoTime();
    try {
      if (round == 0 && !awaitEverybody(start)) {
        return List.of();
      }
      roster.post(++round, card);
      List<Map<String, String>> cards = new ArrayList<>();
      while (cards.size() < job.size()) {
        int pe = cards.size();
        // Asked first, because a PE may post its card and then end.
        boolean alive = isAlive(pe);
        Optional<Map<String, String>> posted = roster.read(pe, round);
        if (posted.isPresent()) {
          cards.add(posted.get());
        } else if (alive) {
          pause(start, List.of(pe));
        } else {
          throw new StartupException(
              "PE " + pe + " ended while the job was starting",
              new PeerFailedException(pe, "PE " + pe + " is gone"));
        }
      }
      return cards;
    } catch (IOException e) {
      throw unusable(file, e);
    }
  }

  @Override
  public boolean isAlive(int pe) {
    try {
      return roster.isPresent(pe);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void announce(Map<String, String> notice) {
    try {
      roster.announce(notice);
    } catch (IOException e) {
      throw unusable(file, e);
    }
  }

  @Override
  public synchronized List<Map<String, String>> notices() {
    List<Map<String, String>> notices = new ArrayList<>();
    try {
      for (int pe = 0; pe < job.size(); pe++) {
        if (pe != job.pe() && roster.hasNotice(pe) && roster.isPresent(pe)) {
          roster.notice(pe).ifPresent(notices::add);
        }
      }
    } catch (IOException e) {
      throw unusable(file, e);
    }
    return notices;
  }

  @Override
  public void close() {
    try (roster) {
      // Those still waiting or running need the name, for a PE that is started again in this one's
      // place.
      roster.withdraw(
          () ->
              named
                  && IntStream.range(0, job.size()).noneMatch(pe -> pe != job.pe() && isAlive(pe)));
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove " + file + ": " + e);
    }
  }

  /** Returns false if the job is running already. */
  private boolean awaitEverybody(long start) throws IOException {
    List<Integer> missing = new ArrayList<>(IntStream.range(0, job.size()).boxed().toList());
    while (true) {
      for (Iterator<Integer> pes = missing.iterator(); pes.hasNext(); ) {
        int pe = pes.next();
        if (roster.isPresent(pe)) {
          requireSameSize(pe);
          // One that is further on belongs to a job that is about to run.
          if (roster.isForming(pe)) {
            pes.remove();
          }
        }
      }
      if (!notices().isEmpty()) {
        return false;
      }
      if (missing.isEmpty()) {
        break;
      }
      pause(start, missing);
    }
    named = job.outlivesFailures();
    // Only PE 0, and before it posts: nobody can then have gone on to a later job of this name.
    if (!named && job.pe() == 0) {
      Files.deleteIfExists(file);
    }
    return true;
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

  private void pause(long start, List<Integer> missing) {
    long waited = System.nanoTime() - start;
    if (Thread.currentThread().isInterrupted()) {
      throw new StartupException("interrupted while waiting for PEs " + missing + " to join");
    }
    if (waited > job.joinTimeout().toNanos()) {
      throw new StartupException(
          "PEs "
              + missing
              + " of the job '"
              + job.name()
              + "' did not join within "
              + job.joinTimeout().toMillis()
              + " ms; start all "
              + job.size()
              + " with the same job.name, or raise job.join-timeout");
    }
    LockSupport.parkNanos(Math.clamp(waited / 32, 200_000, LONGEST_PAUSE_NANOS));
  }

  private static StartupException unusable(Path file, IOException cause) {
    return new StartupException(
        "cannot meet the other PEs in "
            + file
            + " ("
            + cause
            + "); set bootstrap.local.directory to a folder that they can all write",
        cause);
  }
}
