package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.Message;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.WaitInterruptedException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import io.jshmem.spi.Mailbox;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs one team's receives, probes and claims, and passes its sends to a {@link TeamSender}. */
final class TeamMailbox implements Mailbox {
  /** The time that even a poll allows for fetching a message that its sender is known to hold. */
  private static final Duration ROUND_TRIP = Duration.ofMillis(100);

  private final Group team;
  private final int context;
  private final ProgressDriver driver;
  private final EngineLock lock;
  private final MessageMatcher matcher;
  private final TeamSender sender;

  /**
   * A stack of the requests that blocking receives have finished with. Any thread pushes. A pop
   * needs the lock, so the thread that completed a request has let go of it before it is used
   * again.
   */
  private final AtomicReference<@Nullable Receive> spares = new AtomicReference<>();

  TeamMailbox(Group team, ProgressDriver driver, MessageMatcher matcher, TeamSender sender) {
    this.team = team;
    this.context = team.context(team.rank());
    this.driver = driver;
    this.lock = driver.engineLock();
    this.matcher = matcher;
    this.sender = sender;
  }

  @Override
  public boolean send(int to, int tag, MemorySegment data, boolean synchronous) {
    return sender.send(to, tag, data, synchronous);
  }

  @Override
  public Request startSend(int to, int tag, MemorySegment data, boolean synchronous) {
    return sender.startSend(to, tag, data, synchronous);
  }

  @Override
  public @Nullable Status receive(
      int from, int tag, MemorySegment into, int width, Deadline deadline) {
    Status status =
        from == Messages.ANY_SOURCE
            ? null
            : receiveFromRing(team.worldPe(from), from, MatchKey.of(context, tag), into, width);
    return status != null ? status : receivePosted(from, tag, into, width, deadline);
  }

  private @Nullable Status receiveFromRing(
      int peer, int from, long key, MemorySegment into, int width) {
    try (var _ = lock.acquire()) {
      return driver.isClosing()
          ? null
          : matcher.receiveFromRing(peer, from, key, into, width, lock);
    }
  }

  private @Nullable Status receivePosted(
      int from, int tag, MemorySegment into, int width, Deadline deadline) {
    Deadline extended = extendIfHeld(from, tag, deadline);
    Receive receive = post(from, tag, into, width, true);
    if (!awaitOrCancel(receive, extended)) {
      return null;
    }
    Status status = receive.status();
    do {
      receive.nextSpare = spares.get();
    } while (!spares.compareAndSet(receive.nextSpare, receive));
    return status;
  }

  @Override
  public @Nullable Status receiveAround(
      int from, int tag, MemorySegment into, int width, Runnable action) {
    Receive receive = post(from, tag, into, width, false);
    try {
      runWhilePosted(receive, action);
    } catch (RuntimeException | Error e) {
      receive.abandon(e);
      throw e;
    }
    return awaitOrCancel(receive, Deadline.ON_INTERRUPT) ? receive.status() : null;
  }

  /**
   * An interrupt ends the action only if the receive can be cancelled, or a message would be lost.
   */
  private static void runWhilePosted(Receive receive, Runnable action) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          action.run();
          return;
        } catch (WaitInterruptedException e) {
          if (receive.cancel()) {
            throw e;
          }
          interrupted |= Thread.interrupted();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public Request startReceive(int from, int tag, MemorySegment into, int width) {
    return post(from, tag, into, width, false);
  }

  @Override
  public Optional<Status> probe(int from, int tag, Deadline deadline) {
    MessageProbe probe = new MessageProbe(driver, matcher, team, from, MatchKey.of(context, tag));
    Status status = probe.look();
    while (status == null && !deadline.hasExpired() && driver.waits().await(probe, deadline)) {
      status = probe.look();
    }
    return Optional.ofNullable(status);
  }

  @Override
  public Optional<Message> claim(int from, int tag, Deadline deadline) {
    Deadline extended = extendIfHeld(from, tag, deadline);
    Receive claim = post(from, tag, null, Byte.BYTES, false);
    return awaitOrCancel(claim, extended)
        ? Optional.of(new ClaimedMessage(claim.status(), requireNonNull(claim.claimed)))
        : Optional.empty();
  }

  @Override
  public Request track(CompletableFuture<?> work, String description) {
    return new TrackedWork(driver, team.worldPe(team.rank()), description).finishWith(work);
  }

  @Override
  public void close() {
    lock.run(() -> matcher.destroy(team));
  }

  /**
   * Extends a short deadline if the sender holds a matching message. Without that, a program that
   * polls could cancel each receive before the message has come.
   */
  private Deadline extendIfHeld(int from, int tag, Deadline deadline) {
    if (deadline.nanosLeft() >= ROUND_TRIP.toNanos()) {
      return deadline;
    }
    driver.poll();
    try (var _ = lock.acquire()) {
      return matcher.isHeld(team, from, MatchKey.of(context, tag))
          ? Deadline.after(ROUND_TRIP)
          : deadline;
    }
  }

  private Receive post(int from, int tag, @Nullable MemorySegment into, int width, boolean pooled) {
    try (var _ = lock.acquire()) {
      driver.requireOpen(team);
      Receive receive = pooled ? takeSpare() : matcher.newReceive(driver, team);
      matcher.post(receive.prepare(from, MatchKey.of(context, tag), into, width));
      return receive;
    }
  }

  private Receive takeSpare() {
    Receive spare;
    do {
      spare = spares.get();
    } while (spare != null && !spares.compareAndSet(spare, spare.nextSpare));
    return spare != null ? spare : matcher.newReceive(driver, team);
  }

  /**
   * Waits until a receive is finished, or cancels it at the deadline and returns false. Either way
   * the engine touches its buffer no more.
   */
  private static boolean awaitOrCancel(Receive receive, Deadline deadline) {
    try {
      return receive.awaitEnd(deadline) || (!receive.cancel() && receive.awaitEnd(Deadline.NEVER));
    } catch (RuntimeException | Error e) {
      receive.abandon(e);
      throw e;
    }
  }

  private final class ClaimedMessage implements Message {
    private final Status status;
    private @Nullable Envelope envelope;

    ClaimedMessage(Status status, Envelope envelope) {
      this.status = status;
      this.envelope = envelope;
    }

    @Override
    public Status status() {
      return status;
    }

    @Override
    public Status receive(MemorySegment into) {
      Receive receive = startReceive(into);
      awaitOrCancel(receive, Deadline.NEVER);
      return receive.status();
    }

    @Override
    public Receive startReceive(MemorySegment into) {
      try (var _ = lock.acquire()) {
        driver.requireOpen(team);
        Envelope claimed = envelope;
        if (claimed == null) {
          throw new IllegalStateException("the claimed message has been received already");
        }
        envelope = null;
        Receive receive =
            matcher.newReceive(driver, team).prepare(claimed.source, claimed.key, into, Byte.BYTES);
        claimed.origin.deliver(claimed, receive);
        return receive;
      }
    }
  }
}
