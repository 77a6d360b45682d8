package io.jshmem.testkit;

import io.jshmem.HeapExhaustedException;
import io.jshmem.PeerFailedException;
import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Job;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Progress;
import io.jshmem.spi.Waits;
import io.jshmem.spi.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One incarnation of a PE, with the switches by which a test makes it slow, full or short-lived.
 */
public final class InMemoryPe implements Pe {
  enum State {
    RUNNING,
    LEFT,
    DEAD
  }

  final int number;

  final List<FailureListener> listeners = new CopyOnWriteArrayList<>();
  volatile State state = State.RUNNING;
  volatile Runnable onProgressRequest = () -> {};

  private final InMemoryJob job;
  private final InMemorySettings settings;
  private final InMemoryWaits waits;
  private final List<InMemoryWindow> windows;
  private final long regionBytes;
  private @Nullable MemorySegment region;
  private volatile @Nullable Progress progress;
  private volatile boolean paused;
  private volatile boolean full;
  private long top = 128;
  private long released;
  private int contexts;
  private long operationsLeft = Long.MAX_VALUE;

  InMemoryPe(InMemoryJob job, int number, long regionBytes) {
    this.job = job;
    this.number = number;
    this.regionBytes = regionBytes;
    this.contexts = number;
    this.settings = new InMemorySettings(number, job.size(), new CopyOnWriteArrayList<>());
    this.waits = new InMemoryWaits(job);
    this.windows =
        IntStream.range(0, job.size()).mapToObj(pe -> new InMemoryWindow(job, this, pe)).toList();
  }

  /** Has every wait and step of the job advance this. */
  public void drive(Progress progress) {
    this.progress = progress;
  }

  /** Stops or resumes that. */
  public void setPaused(boolean paused) {
    this.paused = paused;
  }

  /** Makes reservations fail, or work again. */
  public void setFull(boolean full) {
    this.full = full;
  }

  /** Runs an action inside each peer's call of {@link Window#requestProgress} on this PE. */
  public void onProgressRequest(Runnable action) {
    onProgressRequest = action;
  }

  /** Makes each interruptible wait give up after so many polls, which repeats as no clock does. */
  public void giveUpAfter(int polls) {
    waits.maxPolls = polls;
  }

  /** Kills this PE in {@link InMemoryJob#run}, once it has made so many more window operations. */
  public void dieAfter(long operations) {
    operationsLeft = operations;
  }

  /** Returns fresh memory in this PE's region, like the part of a symmetric array. */
  public MemorySegment allocate(long bytes) {
    return region().asSlice(reserve(bytes), bytes);
  }

  public synchronized long reservedBytes() {
    return top - released;
  }

  /** Returns what has been logged. */
  public List<String> log() {
    return List.copyOf(settings.lines());
  }

  @Override
  public Job job() {
    return settings;
  }

  @Override
  public Window window(int pe) {
    return windows.get(pe);
  }

  @Override
  public Waits waits() {
    return waits;
  }

  /**
   * In {@link InMemoryJob#run} a task runs in its caller, as another thread would escape the seed.
   */
  @Override
  public Executor executor() {
    return task -> {
      if (job.scheduler().isScheduled()) {
        task.run();
      } else {
        Thread.ofPlatform().daemon().start(task);
      }
    };
  }

  @Override
  public synchronized long reserve(long bytes) {
    if (full || bytes > regionBytes - top) {
      throw new HeapExhaustedException("PE " + number + " has no room for " + bytes + " bytes");
    }
    long offset = top;
    top += aligned(bytes);
    return offset;
  }

  @Override
  public synchronized void release(long offset, long bytes) {
    released += aligned(bytes);
  }

  @Override
  public boolean isGone(int pe) {
    return job.pe(pe).state != State.RUNNING;
  }

  @Override
  public boolean hasLeft(int pe) {
    return job.pe(pe).state == State.LEFT;
  }

  @Override
  public PeerFailedException gone(int pe, String waitingFor) {
    return new PeerFailedException(pe, "PE " + pe + " is gone, while waiting for " + waitingFor);
  }

  @Override
  public void addListener(FailureListener listener) {
    listeners.add(listener);
  }

  /** Allocated at its first use, so that a large job costs little if a test uses few of its PEs. */
  synchronized MemorySegment region() {
    if (region == null) {
      region = Arena.ofAuto().allocate(regionBytes, 128);
    }
    return region;
  }

  int nextContext() {
    return contexts++;
  }

  boolean advance() {
    Progress driven = progress;
    return driven != null && !paused && state == State.RUNNING && driven.advance();
  }

  /** Comes before each window operation: another PE may run here, and this one may die. */
  void beforeOperation() {
    if (job.scheduler().isScheduled()) {
      job.scheduler().maybeSwitch();
      if (operationsLeft-- == 0) {
        job.kill(number);
      }
      if (state == State.DEAD) {
        throw new PeScheduler.Stopped();
      }
    }
  }

  private static long aligned(long bytes) {
    return Math.ceilDiv(bytes, 128) * 128;
  }
}
