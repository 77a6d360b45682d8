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
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One team's receives, probes and claims; its sends are the {@link Sender}'s. */
final class TeamMailbox implements Mailbox {
  /**
   * A message that has been seen at its sender is one round trip away, which even a test waits for.
   */
  private static final Duration ROUND_TRIP = Duration.ofMillis(100);

  private final Office office;
  private final Group team;
  private final int context;
  private final Sender sender;

  /**
   * Pushed by any thread, popped only under the office's lock, and so after their finisher has
   * left.
   */
  private final AtomicReference<@Nullable Receive> spares = new AtomicReference<>();

  TeamMailbox(Office office, Group team) {
    this.office = office;
    this.team = team;
    this.context = team.context(team.rank());
    this.sender = new Sender(office, team);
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
  public @Nullable Status receive(int from, int tag, MemorySegment into, Deadline deadline) {
    return receive(from, tag, into, Byte.BYTES, deadline);
  }

  @Override
  public @Nullable Status receive(
      int from, int tag, MemorySegment into, int width, Deadline deadline) {
    Status status =
        from == Messages.ANY_SOURCE
            ? null
            : office.receiveAtOnce(team.worldPe(from), from, Keys.of(context, tag), into, width);
    return status != null ? status : receivePosted(from, tag, into, width, deadline);
  }

  private @Nullable Status receivePosted(
      int from, int tag, MemorySegment into, int width, Deadline deadline) {
    Deadline enough = enoughFor(from, tag, deadline);
    Receive receive = post(from, tag, into, width, true);
    if (!finish(receive, enough)) {
      return null;
    }
    Status status = receive.status();
    do {
      receive.nextSpare = spares.get();
    } while (!spares.compareAndSet(receive.nextSpare, receive));
    return status;
  }

  @Override
  public @Nullable Status receiveAround(int from, int tag, MemorySegment into, Runnable action) {
    Receive receive = post(from, tag, into, Byte.BYTES, false);
    try {
      runBeside(receive, action);
    } catch (RuntimeException | Error e) {
      office.abandon(receive, e);
      throw e;
    }
    return finish(receive, Deadline.ON_INTERRUPT) ? receive.status() : null;
  }

  /**
   * An interrupt ends the action only if the receive can be withdrawn too, or its message would be
   * lost.
   */
  private static void runBeside(Receive receive, Runnable action) {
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
  public Request startReceive(int from, int tag, MemorySegment into) {
    return startReceive(from, tag, into, Byte.BYTES);
  }

  @Override
  public Request startReceive(int from, int tag, MemorySegment into, int width) {
    return post(from, tag, into, width, false);
  }

  @Override
  public Optional<Status> probe(int from, int tag, Deadline deadline) {
    Probe probe = new Probe(office, team, from, Keys.of(context, tag));
    Status status = probe.look();
    while (status == null && !deadline.hasExpired() && office.pe.waits().await(probe, deadline)) {
      status = probe.look();
    }
    return Optional.ofNullable(status);
  }

  @Override
  public Optional<Message> claim(int from, int tag, Deadline deadline) {
    Deadline enough = enoughFor(from, tag, deadline);
    Receive claim = post(from, tag, null, Byte.BYTES, false);
    return finish(claim, enough)
        ? Optional.of(new Claimed(claim.status(), requireNonNull(claim.claimed)))
        : Optional.empty();
  }

  @Override
  public void close() {
    office.lock();
    try {
      office.matcher.markDestroyed(context);
      try {
        office.catchUp();
      } finally {
        dropAll();
      }
    } finally {
      office.unlock();
    }
  }

  private void dropAll() {
    for (Receive receive : office.matcher.posted()) {
      if (Keys.context(receive.key) == context) {
        receive.detach(Office.destroyedError(team));
      }
    }
    office.noteNews();
    long anyTag = Keys.of(context, Messages.ANY_TAG);
    for (Envelope envelope;
        (envelope = office.matcher.firstUnexpected(anyTag, Messages.ANY_SOURCE)) != null; ) {
      office.matcher.remove(envelope);
      envelope.from.drop(envelope);
    }
    for (int member = 0; member < team.size(); member++) {
      Link link = office.linkIfAny(team.worldPe(member));
      if (link != null) {
        link.inbound.dropClaims(context);
        link.outbound.withdrawAll(team);
      }
    }
  }

  /**
   * Lengthens a short time-out if a message is there, at its sender, or a program that polls might
   * never get it.
   */
  private Deadline enoughFor(int from, int tag, Deadline deadline) {
    if (deadline.nanosLeft() >= ROUND_TRIP.toNanos()) {
      return deadline;
    }
    office.poll();
    office.lock();
    try {
      return office.inquiries.held(team, from, Keys.of(context, tag)) == null
          ? deadline
          : Deadline.after(ROUND_TRIP);
    } finally {
      office.unlock();
    }
  }

  private Receive post(int from, int tag, @Nullable MemorySegment into, int width, boolean pooled) {
    office.lock();
    try {
      office.requireOpen(team);
      Receive receive = pooled ? spare() : new Receive(office, team);
      office.post(receive.prepare(from, Keys.of(context, tag), into, width));
      return receive;
    } finally {
      office.unlock();
    }
  }

  private Receive spare() {
    Receive spare;
    do {
      spare = spares.get();
    } while (spare != null && !spares.compareAndSet(spare, spare.nextSpare));
    return spare != null ? spare : new Receive(office, team);
  }

  /**
   * Waits until a receive is over, or returns false having withdrawn it. Its buffer is free either
   * way.
   */
  private boolean finish(Receive receive, Deadline deadline) {
    try {
      return receive.awaitEnd(deadline) || (!receive.cancel() && receive.awaitEnd(Deadline.NEVER));
    } catch (RuntimeException | Error e) {
      office.abandon(receive, e);
      throw e;
    }
  }

  private final class Claimed implements Message {
    private final Status status;
    private @Nullable Envelope envelope;

    Claimed(Status status, Envelope envelope) {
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
      finish(receive, Deadline.NEVER);
      return receive.status();
    }

    @Override
    public Receive startReceive(MemorySegment into) {
      office.lock();
      try {
        office.requireOpen(team);
        Envelope claimed = envelope;
        if (claimed == null) {
          throw new IllegalStateException("the claimed message has been received already");
        }
        envelope = null;
        Receive receive =
            new Receive(office, team).prepare(claimed.source, claimed.key, into, Byte.BYTES);
        claimed.from.match(claimed, receive);
        return receive;
      } finally {
        office.unlock();
      }
    }
  }
}
