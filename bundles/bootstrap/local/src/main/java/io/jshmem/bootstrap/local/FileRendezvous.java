package io.jshmem.bootstrap.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.PeerFailedException;
import io.jshmem.StartupException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.JobSizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges peer info through a {@link RendezvousFile}. The file is unlinked once the PEs have
 * joined, so nothing is left however the job ends. If they have announced notices it stays, for PEs
 * that rejoin, until the last PE has gone. If somebody deletes it while it is needed, the PEs move
 * to a new one.
 */
final class FileRendezvous implements Rendezvous {
  private static final long LONGEST_PAUSE_NANOS = 20_000_000;
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(200);

  /**
   * How long an interrupt is ignored once all PEs are there, since leaving would then fail them.
   */
  private static final Duration INTERRUPT_DELAY = Duration.ofSeconds(2);

  private final Job job;
  private final FileLocator locator;
  private final int me;

  /** Held, inside this object's monitor, to change files. It keeps {@link #isAlive} out. */
  private final ReentrantLock moving = new ReentrantLock();

  /** The PEs that the last check found to be gone. */
  private final Set<Integer> gone = ConcurrentHashMap.newKeySet();

  /** Deleted files that some PE has not left yet, the oldest first. */
  private final List<RendezvousFile> earlier = new ArrayList<>();

  private volatile RendezvousFile file;
  private volatile List<Integer> awaited = List.of();
  private volatile @Nullable Map<String, String> notice;
  private long round;
  private @Nullable Placement placement;
  private boolean closed;
  private boolean failedToMove;

  FileRendezvous(Job job, FileLocator locator) throws IOException {
    this(job, locator, RendezvousFile.enter(locator, job, job.pe(), null));
  }

  private FileRendezvous(Job job, FileLocator locator, RendezvousFile file) {
    this.job = job;
    this.locator = locator;
    this.file = file;
    this.me = file.pe();
  }

  /**
   * Enters an open job. One PE at a time does so, up to its notice. So if the others have none,
   * they are leaving, and if there are no others, there is no job.
   */
  static FileRendezvous enterOpen(Job job, FileLocator locator) throws IOException {
    for (Deadline deadline = Deadline.after(job.joinTimeout());
        !deadline.hasExpired();
        Backoff.park(LONGEST_PAUSE_NANOS)) {
      Optional<RendezvousFile> file = RendezvousFile.tryEnterOpen(locator, job);
      if (file.isPresent()) {
        FileRendezvous entered = new FileRendezvous(job, locator, file.get());
        try {
          if (entered.place()) {
            return entered;
          }
        } finally {
          if (entered.placement == null) {
            entered.close();
          }
        }
      }
    }
    throw new StartupException(
        Thread.currentThread().isInterrupted()
            ? "interrupted while waiting to join the job"
            : "a PE that is joining or leaving the job '%s' did not finish within %s ms; see that it is not paused, or raise job.join-timeout"
                .formatted(job.name(), job.joinTimeout().toMillis()));
  }

  private boolean place() throws IOException {
    boolean isAlone = true;
    for (int pe = 0; pe < job.size(); pe++) {
      if (pe != me && file.isPresent(pe)) {
        requireSameSize(pe);
        isAlone = false;
      }
    }
    if (isAlone ? me == 0 : !notices().isEmpty()) {
      placement = new Placement(isAlone, OptionalInt.of(me), 0);
    }
    return placement != null;
  }

  @Override
  public Placement placement() {
    return requireNonNull(placement);
  }

  @Override
  public List<Map<String, String>> exchange(Map<String, String> info) {
    long start = System.nanoTime();
    try {
      if (round == 0 && !awaitEverybody(start)) {
        return List.of();
      }
      long uninterruptibleUntil = System.nanoTime() + (round == 0 ? INTERRUPT_DELAY.toNanos() : 0);
      file.publish(++round, info);
      List<Map<String, String>> infos = new ArrayList<>();
      while (infos.size() < job.size()) {
        int pe = infos.size();
        // Checked first, because a PE may publish and then end.
        boolean alive = file.isPresent(pe);
        Optional<Map<String, String>> published = file.read(pe, round);
        if (published.isPresent()) {
          infos.add(published.get());
        } else if (!alive) {
          throw new StartupException(
              "PE " + pe + " ended while the job was starting",
              new PeerFailedException(pe, "PE " + pe + " is gone"));
        } else if (System.nanoTime() - uninterruptibleUntil >= 0 && givesUp(start)) {
          throw notJoined(List.of(pe));
        } else {
          pause(start, List.of(pe));
        }
      }
      return infos;
    } catch (IOException e) {
      throw unusable(locator, e);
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

  /**
   * Never waits for a lock, because a virtual thread may call it while it holds what others need.
   * If another thread is using the files, the caller gets the last answer.
   */
  @Override
  public boolean isAlive(int pe) {
    if (!moving.tryLock()) {
      return wasAlive(pe);
    }
    try {
      return RendezvousFile.TESTING.tryLock() ? checkAndUnlock(pe) : wasAlive(pe);
    } finally {
      moving.unlock();
    }
  }

  /** In a job with notices a PE may have rejoined since, so an old death proves nothing. */
  private boolean wasAlive(int pe) {
    return notice != null || !gone.contains(pe);
  }

  private boolean checkAndUnlock(int pe) {
    try {
      boolean alive = false;
      // Oldest first, because a PE enters the next file before it leaves the previous one.
      for (RendezvousFile old : earlier) {
        alive = alive || old.isPresent(pe);
      }
      if (alive || file.isPresent(pe)) {
        gone.remove(pe);
        return true;
      }
      gone.add(pe);
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      RendezvousFile.TESTING.unlock();
    }
  }

  @Override
  public synchronized void joined() {
    try {
      if (notice == null) {
        file.unlink();
      }
      file.endEntry();
      for (RendezvousFile old : earlier) {
        old.endEntry();
      }
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's file in " + locator + ": " + e);
    }
  }

  @Override
  public synchronized void announce(Map<String, String> next) {
    notice = next;
    refresh();
    try {
      file.announce(next);
    } catch (IOException e) {
      throw unusable(locator, e);
    }
  }

  @Override
  public synchronized List<Map<String, String>> notices() {
    refresh();
    List<Map<String, String>> notices = new ArrayList<>();
    try {
      for (int pe = 0; pe < job.size(); pe++) {
        if (pe != me) {
          noticeOf(pe).filter(found -> !found.isEmpty()).ifPresent(notices::add);
        }
      }
    } catch (IOException e) {
      throw unusable(locator, e);
    }
    return notices;
  }

  @Override
  public synchronized void refresh() {
    if (notice == null || closed) {
      return;
    }
    moving.lock();
    try {
      if (!file.isAt(locator)) {
        RendezvousFile next = RendezvousFile.enter(locator, job, me, notice);
        earlier.add(file);
        file = next;
      }
      file.renewPresence();
      while (!earlier.isEmpty() && haveAllMovedFrom(earlier.getFirst())) {
        leave(earlier.removeFirst());
      }
      failedToMove = false;
    } catch (IOException | StartupException e) {
      if (!failedToMove) {
        job.log(
            System.Logger.Level.WARNING,
            "no PE can rejoin until the job's file in " + locator + " is made again: " + e);
      }
      failedToMove = true;
    } finally {
      moving.unlock();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    moving.lock();
    try {
      earlier.forEach(this::leave);
      earlier.clear();
      leave(file);
    } finally {
      moving.unlock();
    }
  }

  static StartupException unusable(Object folder, IOException cause) {
    return new StartupException(
        "cannot meet the other PEs in %s (%s); set bootstrap.local.directory to a folder that they can all write"
            .formatted(folder, cause),
        cause);
  }

  private Optional<Map<String, String>> noticeOf(int pe) throws IOException {
    Optional<Map<String, String>> latest = Optional.empty();
    for (RendezvousFile old : earlier) {
      latest = old.isPresent(pe) ? old.notice(pe) : latest;
    }
    return file.hasNotice(pe) && file.isPresent(pe) ? file.notice(pe) : latest;
  }

  private boolean haveAllMovedFrom(RendezvousFile old) throws IOException {
    for (int pe = 0; pe < job.size(); pe++) {
      if (old.isPresent(pe) && !file.isPresent(pe)) {
        return false;
      }
    }
    return true;
  }

  private void leave(RendezvousFile left) {
    try (left) {
      // The file stays while other PEs use it, so that a restarted PE can find them.
      left.withdraw(job.size());
    } catch (IOException e) {
      job.log(System.Logger.Level.WARNING, "cannot remove the job's file in " + locator + ": " + e);
    }
  }

  /** Returns false if the job is running already. */
  private boolean awaitEverybody(long start) throws IOException {
    List<Integer> all = IntStream.range(0, job.size()).boxed().toList();
    List<Integer> missing = all;
    Deadline check = Deadline.after(CHECK_INTERVAL);
    Deadline pass = Deadline.after(Duration.ZERO);
    while (true) {
      boolean givesUp = givesUp(start);
      boolean moves = false;
      if (check.nanosLeft() <= 0) {
        check = Deadline.after(CHECK_INTERVAL);
        moves = !file.isAt(locator);
      }
      // A pass over all PEs takes a system call for each, so most polls check only one.
      if (givesUp || pass.nanosLeft() <= 0 || missingAmong(missing.subList(0, 1)).isEmpty()) {
        pass = Deadline.after(Duration.ofMillis(job.size()));
        missing = missingAmong(missing);
        if (!notices().isEmpty()) {
          return false;
        }
      }
      if (missing.isEmpty() || givesUp || moves) {
        // Under one lock, so that a PE never leaves after another has seen that all are there.
        try (var _ = file.lockMembership()) {
          missing = missingAmong(all);
          if (missing.isEmpty()) {
            return true;
          } else if (givesUp || moves) {
            file.endPresence();
          }
        }
      }
      if (givesUp) {
        throw notJoined(missing);
      } else if (moves) {
        leave(file);
        file = RendezvousFile.enter(locator, job, me, null);
        missing = all;
      } else {
        pause(start, missing);
      }
    }
  }

  private List<Integer> missingAmong(List<Integer> pes) throws IOException {
    List<Integer> missing = new ArrayList<>();
    for (int pe : pes) {
      boolean isPresent = file.isPresent(pe);
      if (isPresent) {
        requireSameSize(pe);
      }
      // A PE in a later round belongs to a job that is about to run.
      if (!isPresent || !file.isForming(pe)) {
        missing.add(pe);
      }
    }
    return missing;
  }

  private void requireSameSize(int pe) throws IOException {
    long size = file.jobSize(pe);
    if (size != JobSizes.of(job)) {
      // Stays for a few of that PE's passes, so that it too ends with the cause and not a time-out.
      LockSupport.parkNanos(10 * LONGEST_PAUSE_NANOS + 2_000_000 * Math.min(Math.abs(size), 1024));
      throw new StartupException(JobSizes.mismatch(pe, size, job));
    }
  }

  private boolean givesUp(long start) {
    return Thread.currentThread().isInterrupted()
        || System.nanoTime() - start > job.joinTimeout().toNanos();
  }

  private void pause(long start, List<Integer> missing) {
    awaited = missing;
    Backoff.park(Math.clamp((System.nanoTime() - start) / 32, 200_000, LONGEST_PAUSE_NANOS));
  }

  private StartupException notJoined(List<Integer> missing) {
    if (Thread.currentThread().isInterrupted()) {
      return new StartupException("interrupted while waiting for PEs " + missing + " to join");
    }
    return new StartupException(
        "PEs %s of the job '%s' did not join within %s ms; start all %s as one user and with the same job.name, or raise job.join-timeout"
            .formatted(missing, job.name(), job.joinTimeout().toMillis(), job.size()));
  }
}
