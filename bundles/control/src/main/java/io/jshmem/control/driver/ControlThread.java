package io.jshmem.control.driver;

import static java.util.Objects.requireNonNull;

import io.jshmem.NoMajorityException;
import io.jshmem.ShmemException;
import io.jshmem.control.Command;
import io.jshmem.control.ControlNode;
import io.jshmem.control.Effects;
import io.jshmem.control.JobState;
import io.jshmem.control.Lease;
import io.jshmem.control.Proposer;
import io.jshmem.control.Timeouts;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.FailurePolicy;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.util.Threads;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent;
import io.jshmem.spi.ConsensusComponent.FaultModel;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that drives this PE's end of the job's log. It never blocks, so it answers whatever
 * the program and the other PEs are doing. A thread that uses a replicated object drives the log
 * too, as a hand-over would take longer than its call. Thread-safe.
 */
public final class ControlThread implements JobLog, AutoCloseable {
  private static final long IDLE_PARK_NANOS = 20_000_000;
  private static final long BUSY_PARK_NANOS = 100_000;

  /** Where no failure has to be noticed, a PE with nothing under way parks this long. */
  private static final long ASLEEP_PARK_NANOS = 500_000_000;

  /**
   * For this long after some work, the thread yields instead of parking: more is likely to come
   * before a park would end.
   */
  private static final long SPIN_NANOS = 200_000;

  /** Entries for replicated objects are applied in batches, which takes less from their writers. */
  private static final long BATCH_PARK_NANOS = 1_000_000;

  private static final Backoff LOCK_BACKOFF = new Backoff(50, 20, 10_000, 1_000_000);

  private static final long LEASE_PARK_NANOS = 1_000_000;
  private static final Duration LONGEST_STOP = Duration.ofSeconds(10);

  private final ConfiguredJob job;
  private final FaultModel faults;
  private final ConsensusContext context;
  private final Consensus consensus;
  private final String address;
  private final Thread thread;
  private final Supplier<Optional<Rendezvous.HostClaim>> hostClaim;

  /** Held by whichever thread uses the node. */
  private final ReentrantLock lock = new ReentrantLock();

  private final List<Consumer<JobState>> followers = new CopyOnWriteArrayList<>();
  private final List<Consumer<JobState>> updateFollowers = new CopyOnWriteArrayList<>();
  private final Queue<CompletableFuture<ControlNode>> tasks = new ConcurrentLinkedQueue<>();
  private volatile @Nullable ControlNode node;
  private volatile Consumer<Throwable> onFault = _ -> {};
  private volatile Runnable requireMember = () -> {};
  private volatile @Nullable RegionChannel channel;
  private volatile Supplier<RuntimeException> stopCause;
  private volatile long index;
  private volatile boolean closed;
  private volatile boolean hasStopped;
  private volatile boolean wantsLock;
  private volatile boolean isWoken;

  /** Whether a command is crossing the network. Updates then wait for it, and go together. */
  private volatile boolean isAwaitingEntry;

  /** The program's thread that is driving the log, which has no need to wake this one. */
  private @Nullable Thread caller;

  /** What has cut a caller's work on the state short. The state is then of no use. */
  private volatile @Nullable Throwable fault;

  /**
   * Opens this PE's end of the log.
   *
   * @param contacts the addresses of a running job's members, or none for a job that starts
   */
  public ControlThread(
      ConfiguredJob job,
      ConsensusComponent component,
      Rendezvous rendezvous,
      List<String> contacts) {
    this.job = job;
    this.faults = component.faultModel();
    this.stopCause = () -> new ShmemException("PE " + job.pe() + " has left the job");
    this.thread = Threads.named("jshmem-control" + job.pe()).unstarted(this::run);
    this.hostClaim = rendezvous::hostClaim;
    this.context =
        new ConsensusContext(job, rendezvous.networkAddress(), this::wake, this::pollNow);
    this.consensus =
        contacts.isEmpty() ? component.create(context) : component.join(context, contacts);
    this.address = consensus.address();
  }

  /** Returns the address of this PE's end of the log. */
  public String address() {
    return address;
  }

  /**
   * Creates the node that applies the log to a state. The caller may use it until {@link #start}.
   */
  public ControlNode load(JobState state) {
    // A step gets longer than route.timeout, so that a PE which needs all of that to find a failed
    // route can still report it.
    Timeouts timeouts =
        new Timeouts(
            job.get(Parameters.FAILURE_TIMEOUT), job.get(Parameters.ROUTE_TIMEOUT).plusSeconds(2));
    ControlNode loaded =
        new ControlNode(
            new ControlNode.Setup(
                job.pe(), faults, timeouts, System::nanoTime, this::wake, hostClaim),
            consensus,
            state);
    node = loaded;
    return loaded;
  }

  public void start() {
    thread.start();
  }

  @Override
  public Proposer proposer() {
    return node().proposer();
  }

  @Override
  public void follow(Consumer<JobState> follower) {
    followers.add(follower);
  }

  @Override
  public void followUpdates(Consumer<JobState> follower) {
    followers.add(follower);
    updateFollowers.add(follower);
  }

  @Override
  public <T> CompletableFuture<T> read(Function<JobState, T> reader) {
    return call(present -> reader.apply(present.state()));
  }

  @Override
  public CompletableFuture<byte[]> update(byte[] command) {
    Command update = new Command.Update(command);
    if (!isAwaitingEntry) {
      return drive(present -> present.proposer().request(update));
    }
    CompletableFuture<byte[]> reply = node().enqueue(update);
    if (!isAwaitingEntry) {
      wake();
    }
    return reply;
  }

  @Override
  public CompletableFuture<?> readBarrier() {
    return drive(ControlNode::readBarrier);
  }

  @Override
  public <T extends @Nullable Object> T exclusively(Supplier<T> action) {
    lockAsCaller();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean usesNetwork() {
    return faults == FaultModel.PARTITION;
  }

  @Override
  public void wake() {
    if (!Thread.currentThread().equals(caller)) {
      isWoken = true;
      LockSupport.unpark(thread);
    }
  }

  /** See {@link Consensus#lag}. */
  public OptionalLong lag() {
    return exclusively(node()::lag);
  }

  @Override
  public void requireMajority() {
    Lease lease = node().lease();
    while (!lease.isValid()) {
      requireMember.run();
      if (hasStopped) {
        throw stopCause.get();
      } else if (lease.isLost()) {
        throw exclusively(this::noMajority);
      }
      Backoff.park(LEASE_PARK_NANOS);
    }
  }

  /** Returns whether this PE may change what is shared, right now. */
  public boolean hasLease() {
    return node().lease().isValid();
  }

  /** Stops at once. */
  @Override
  public void close() {
    closed = true;
    if (thread.getState() == Thread.State.NEW && !hasStopped) {
      stop();
    } else {
      wake();
      Threads.join(thread, LONGEST_STOP);
    }
  }

  /**
   * Removes this PE from the job, or ends its attempt to rejoin. It does not wait for the commit.
   */
  public void resign() {
    if (thread.isAlive()) {
      execute(ControlNode::resign).exceptionally(_ -> false).join();
    }
  }

  public NoMajorityException noMajority() {
    return node().noMajority();
  }

  /** Returns the index of the last entry that this PE has applied. */
  public long index() {
    return index;
  }

  /** Connects the node to its PE, once that is built. */
  public void attach(
      RegionChannel channel, Effects effects, MembershipView members, FailurePolicy policy) {
    context.bind(channel);
    this.channel = channel;
    onFault = policy::onThreadFailure;
    requireMember = members::requireMember;
    var _ = execute(present -> present.attach(effects));
  }

  /** Runs a task on the control thread, before its next poll. */
  public CompletableFuture<Boolean> execute(Consumer<ControlNode> task) {
    return call(
        present -> {
          task.accept(present);
          return true;
        });
  }

  /** Waits until the other PEs' logs can go on without this one, or the caller gives up. */
  public void handOver(BooleanSupplier givesUp) {
    // In this order, because a leader that has begun to hand over commits nothing more.
    await(ControlNode::isIdle, givesUp);
    await(_ -> consensus.handOver(), givesUp);
  }

  private <T> CompletableFuture<T> call(Function<ControlNode, T> task) {
    CompletableFuture<ControlNode> turn = new CompletableFuture<>();
    CompletableFuture<T> result = turn.thenApply(task);
    tasks.add(turn);
    if (hasStopped) {
      failTasks();
    }
    wake();
    return result;
  }

  private void await(Function<ControlNode, Boolean> condition, BooleanSupplier givesUp) {
    for (long start = System.nanoTime();
        thread.isAlive()
            && !call(condition).exceptionally(_ -> true).join()
            && !givesUp.getAsBoolean(); ) {
      Backoff.park(Math.clamp((System.nanoTime() - start) / 8, BUSY_PARK_NANOS, IDLE_PARK_NANOS));
    }
  }

  private <F extends CompletableFuture<?>> F drive(Function<ControlNode, F> start) {
    ControlNode present = node();
    boolean isAnswered = false;
    lockAsCaller();
    try {
      caller = Thread.currentThread();
      long changes = present.state().controlChanges();
      F result = start.apply(present);
      present.catchUp();
      isAnswered =
          usesNetwork()
              ? isSettled(present)
              : result.isDone() && changes == present.state().controlChanges();
      return result;
    } catch (RuntimeException | Error e) {
      fault = e;
      throw e;
    } finally {
      caller = null;
      lock.unlock();
      if (!isAnswered) {
        wake();
      }
    }
  }

  /** Lets the network's thread apply what has arrived, and answer the calls that waited for it. */
  private void pollNow() {
    ControlNode present = node;
    for (int attempt = 0; !lock.tryLock(); attempt++) {
      // On a busy machine a yield takes milliseconds, in which no socket would be read.
      if (attempt == LOCK_BACKOFF.spins()) {
        wake();
        return;
      }
      Thread.onSpinWait();
    }
    boolean isSettled = false;
    try {
      if (present != null
          && thread.isAlive()
          && !hasStopped
          && fault == null
          && present.isServing()) {
        caller = Thread.currentThread();
        present.exchange();
        caller = null;
        updateFollowers.forEach(follower -> follower.accept(present.state()));
        isSettled = isSettled(present);
      }
    } catch (RuntimeException | Error e) {
      fault = e;
    } finally {
      caller = null;
      lock.unlock();
    }
    if (!isSettled) {
      wake();
    }
  }

  /** Returns whether all that is still to be done waits for a message from another host. */
  private boolean isSettled(ControlNode present) {
    isAwaitingEntry = present.isAwaitingEntry();
    return present.isFollowed() && (isAwaitingEntry || !present.hasSubmissions());
  }

  private void lockAsCaller() {
    for (int attempt = 0; wantsLock && !lock.isHeldByCurrentThread(); attempt++) {
      LOCK_BACKOFF.idle(attempt);
    }
    lock.lock();
    if (hasStopped || fault != null) {
      lock.unlock();
      requireMember.run();
      throw fault != null ? failure(fault) : stopCause.get();
    }
  }

  /** It never joins the lock's queue, where it could be behind a virtual thread with no carrier. */
  private void lockFirst() {
    if (!lock.tryLock()) {
      wantsLock = true;
      for (int attempt = 0; !lock.tryLock(); attempt++) {
        LOCK_BACKOFF.idle(attempt);
      }
      wantsLock = false;
    }
  }

  private void run() {
    ControlNode present = node();
    long lastWork = System.nanoTime() - 8 * IDLE_PARK_NANOS;
    long changes = 0;
    try {
      while (!closed) {
        boolean worked;
        boolean isBatch;
        boolean maySleep;
        isWoken = false;
        lockFirst();
        try {
          worked = poll(present);
          isBatch = faults == FaultModel.CRASH && changes == present.state().controlChanges();
          changes = present.state().controlChanges();
          maySleep = faults == FaultModel.NONE && present.isAtRest();
        } finally {
          lock.unlock();
        }
        long now = System.nanoTime();
        if (worked && !isBatch) {
          lastWork = now;
        } else if (!isWoken
            && maySleep
            && isSilentSince(now - 2 * RegionChannel.SILENCE_NANOS, lastWork)) {
          LockSupport.parkNanos(ASLEEP_PARK_NANOS);
        } else if (!isWoken) {
          idle(now - lastWork, worked);
        }
      }
    } catch (RuntimeException | Error e) {
      if (!closed) {
        stopCause = () -> failure(e);
        onFault.accept(e);
        throw e;
      }
    } finally {
      stop();
    }
  }

  private boolean poll(ControlNode present) {
    if (fault != null) {
      throw failure(fault);
    }
    for (var task = tasks.poll(); task != null; task = tasks.poll()) {
      task.complete(present);
    }
    boolean worked = present.poll();
    RegionChannel messages = channel;
    worked |= messages != null && messages.isReceiving();
    if (usesNetwork() && !isSettled(present)) {
      worked |= present.hasSubmissions();
    }
    index = present.state().index();
    if (index >= 0) {
      followers.forEach(follower -> follower.accept(present.state()));
    }
    return worked;
  }

  private boolean isSilentSince(long time, long lastWork) {
    RegionChannel messages = channel;
    return lastWork - time < 0 && messages != null && messages.maySleepAfter(time);
  }

  private void idle(long idleNanos, boolean hasAppliedBatch) {
    if (usesNetwork()) {
      // Raft's messages wake this thread. Those of the other components arrive in memory, and
      // must be polled for.
      LockSupport.parkNanos(IDLE_PARK_NANOS);
    } else if (idleNanos < SPIN_NANOS) {
      Thread.yield();
    } else {
      long longest = hasAppliedBatch ? BATCH_PARK_NANOS : IDLE_PARK_NANOS;
      LockSupport.parkNanos(Math.clamp(idleNanos / 8, BUSY_PARK_NANOS, longest));
    }
  }

  private ShmemException failure(Throwable cause) {
    return new ShmemException("the control thread of PE " + job.pe() + " failed", cause);
  }

  private void stop() {
    lockFirst();
    hasStopped = true;
    try (consensus) {
      Optional.ofNullable(node).ifPresent(present -> present.stop(stopCause));
      failTasks();
    } finally {
      lock.unlock();
    }
  }

  private void failTasks() {
    for (var task = tasks.poll(); task != null; task = tasks.poll()) {
      task.completeExceptionally(stopCause.get());
    }
  }

  private ControlNode node() {
    return requireNonNull(node);
  }
}
