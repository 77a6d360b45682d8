package io.jshmem.control.driver;

import static java.util.Objects.requireNonNull;

import io.jshmem.NoMajorityException;
import io.jshmem.ShmemException;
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
import io.jshmem.spi.ControlChannel;
import io.jshmem.spi.Rendezvous;
import io.jshmem.spi.support.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that drives this PE's end of the job's log. It never blocks, so it answers whatever
 * the program and the other PEs are doing. Thread-safe.
 */
public final class ControlThread implements JobLog, AutoCloseable {
  private static final long IDLE_PARK_NANOS = 20_000_000;
  private static final long BUSY_PARK_NANOS = 100_000;

  /**
   * For this long after some work, the thread yields instead of parking: more is likely to come
   * before a park would end.
   */
  private static final long SPIN_NANOS = 200_000;

  private static final long LEASE_PARK_NANOS = 1_000_000;
  private static final Duration LONGEST_STOP = Duration.ofSeconds(10);

  private final ConfiguredJob job;
  private final FaultModel faults;
  private final ConsensusContext context;
  private final Consensus consensus;
  private final String address;
  private final Thread thread;
  private final List<Consumer<JobState>> followers = new CopyOnWriteArrayList<>();
  private final Queue<CompletableFuture<ControlNode>> tasks = new ConcurrentLinkedQueue<>();
  private volatile @Nullable ControlNode node;
  private volatile Consumer<Throwable> onFault = _ -> {};
  private volatile Runnable requireMember = () -> {};
  private volatile Supplier<RuntimeException> stopCause;
  private volatile long index;
  private volatile boolean closed;
  private volatile boolean hasStopped;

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
    Thread woken = thread;
    this.context =
        new ConsensusContext(job, rendezvous.networkAddress(), () -> LockSupport.unpark(woken));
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
            new ControlNode.Setup(job.pe(), faults, timeouts, System::nanoTime, this::wake),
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
  public <T> CompletableFuture<T> read(Function<JobState, T> reader) {
    return call(present -> reader.apply(present.state()));
  }

  @Override
  public void wake() {
    LockSupport.unpark(thread);
  }

  @Override
  public void requireMajority() {
    Lease lease = node().lease();
    while (!lease.isValid()) {
      requireMember.run();
      if (hasStopped) {
        throw stopCause.get();
      } else if (lease.isLost()) {
        throw noMajority();
      }
      Backoff.park(LEASE_PARK_NANOS);
    }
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
      ControlChannel channel, Effects effects, MembershipView members, FailurePolicy policy) {
    context.bind(channel);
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

  private void run() {
    ControlNode present = node();
    long lastWork = System.nanoTime() - 8 * IDLE_PARK_NANOS;
    try {
      while (!closed) {
        for (var task = tasks.poll(); task != null; task = tasks.poll()) {
          task.complete(present);
        }
        boolean worked = present.poll();
        index = present.state().index();
        if (index >= 0) {
          followers.forEach(follower -> follower.accept(present.state()));
        }
        long now = System.nanoTime();
        if (worked) {
          lastWork = now;
        } else if (faults == FaultModel.PARTITION) {
          // Raft's messages wake this thread. Those of the other components arrive in memory, and
          // must be polled for.
          LockSupport.parkNanos(IDLE_PARK_NANOS);
        } else if (now - lastWork < SPIN_NANOS) {
          Thread.yield();
        } else {
          LockSupport.parkNanos(Math.clamp((now - lastWork) / 8, BUSY_PARK_NANOS, IDLE_PARK_NANOS));
        }
      }
    } catch (RuntimeException | Error e) {
      if (!closed) {
        stopCause = () -> new ShmemException("the control thread of PE " + job.pe() + " failed", e);
        onFault.accept(e);
        throw e;
      }
    } finally {
      stop();
    }
  }

  private void stop() {
    hasStopped = true;
    try (consensus) {
      Optional.ofNullable(node).ifPresent(present -> present.stop(stopCause));
      failTasks();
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
