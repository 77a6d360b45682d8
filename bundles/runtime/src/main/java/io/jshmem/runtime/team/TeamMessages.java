package io.jshmem.runtime.team;

import io.jshmem.Message;
import io.jshmem.Messages;
import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.WaitInterruptedException;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A team's messages as the program sees them: every argument is checked here, and the component
 * does the rest.
 */
abstract class TeamMessages implements Messages {
  private final TeamState state;
  private final Mailbox mailbox;

  private final MembershipView membership;

  /** Whether a PE that rejoins becomes a member again, which is true only of the world team. */
  private final boolean admitsRejoined;

  TeamMessages(
      TeamState state, MembershipView membership, Mailbox mailbox, boolean admitsRejoined) {
    this.membership = membership;
    this.admitsRejoined = admitsRejoined;
    this.state = state;
    this.mailbox = mailbox;
  }

  @Override
  public void send(int to, int tag, MemorySegment data) {
    send(to, tag, data, false);
  }

  @Override
  public void sendSynchronous(int to, int tag, MemorySegment data) {
    send(to, tag, data, true);
  }

  private void send(int to, int tag, MemorySegment data, boolean synchronous) {
    requireAddress(to, tag);
    if (!mailbox.send(to, tag, Buffers.requireReadable(data), synchronous)) {
      throw new WaitInterruptedException(
          "interrupted while sending to PE %s with tag %s; the message was not sent"
              .formatted(to, tag));
    }
  }

  @Override
  public Status receive(int from, int tag, MemorySegment into) {
    return receiveElements(from, tag, into, Byte.BYTES);
  }

  final Status receiveElements(int from, int tag, MemorySegment into, int width) {
    requirePattern(from, tag);
    Status status =
        mailbox.receive(from, tag, Buffers.requireWritable(into), width, Deadline.ON_INTERRUPT);
    if (status == null) {
      throw interrupted();
    }
    return status;
  }

  @Override
  public Optional<Status> receive(int from, int tag, MemorySegment into, Duration timeout) {
    requirePattern(from, tag);
    return unlessInterrupted(
        Optional.ofNullable(
            mailbox.receive(
                from, tag, Buffers.requireWritable(into), Byte.BYTES, Deadline.after(timeout))));
  }

  @Override
  public Status sendReceive(
      int to, int sendTag, MemorySegment data, int from, int receiveTag, MemorySegment into) {
    return sendReceive(to, sendTag, data, from, receiveTag, into, Byte.BYTES);
  }

  final Status sendReceive(
      int to,
      int sendTag,
      MemorySegment data,
      int from,
      int receiveTag,
      MemorySegment into,
      int width) {
    requireAddress(to, sendTag);
    requirePattern(from, receiveTag);
    Buffers.requireWritable(into);
    if (Buffers.requireReadable(data).asOverlappingSlice(into).isPresent()) {
      try (Arena arena = Arena.ofConfined()) {
        return sendReceive(
            to,
            sendTag,
            arena.allocate(data.byteSize()).copyFrom(data),
            from,
            receiveTag,
            into,
            width);
      }
    }
    Status status =
        mailbox.receiveAround(from, receiveTag, into, width, () -> send(to, sendTag, data));
    if (status == null) {
      throw new WaitInterruptedException(
          "interrupted in sendReceive; its message was sent, and none was received");
    }
    return status;
  }

  @Override
  public Request startSend(int to, int tag, MemorySegment data) {
    requireAddress(to, tag);
    return mailbox.startSend(to, tag, Buffers.requireReadable(Buffers.requireShared(data)), false);
  }

  @Override
  public Request startSendSynchronous(int to, int tag, MemorySegment data) {
    requireAddress(to, tag);
    return mailbox.startSend(to, tag, Buffers.requireReadable(Buffers.requireShared(data)), true);
  }

  @Override
  public Request startReceive(int from, int tag, MemorySegment into) {
    return startReceiveElements(from, tag, into, Byte.BYTES);
  }

  final Request startReceiveElements(int from, int tag, MemorySegment into, int width) {
    requirePattern(from, tag);
    return mailbox.startReceive(
        from, tag, Buffers.requireWritable(Buffers.requireShared(into)), width);
  }

  @Override
  public Status probe(int from, int tag) {
    requirePattern(from, tag);
    return mailbox.probe(from, tag, Deadline.ON_INTERRUPT).orElseThrow(TeamMessages::interrupted);
  }

  @Override
  public Optional<Status> probe(int from, int tag, Duration timeout) {
    requirePattern(from, tag);
    return unlessInterrupted(mailbox.probe(from, tag, Deadline.after(timeout)));
  }

  @Override
  public Message claim(int from, int tag) {
    requirePattern(from, tag);
    return new CheckedMessage(
        mailbox.claim(from, tag, Deadline.ON_INTERRUPT).orElseThrow(TeamMessages::interrupted));
  }

  @Override
  public Optional<Message> claim(int from, int tag, Duration timeout) {
    requirePattern(from, tag);
    return unlessInterrupted(mailbox.claim(from, tag, Deadline.after(timeout)))
        .map(CheckedMessage::new);
  }

  final Request track(CompletableFuture<?> work, String description) {
    return mailbox.track(work, description);
  }

  /** Fails the operations that still wait for a match, once the team is destroyed. */
  final void close() {
    mailbox.close();
  }

  private void requireAddress(int to, int tag) {
    requireValid(to, tag);
    if (membership.changes() > 0) {
      requireNotReplaced(to);
      if (membership.hasFailed(state.worldPe(to))) {
        throw membership.failure(state.worldPe(to));
      }
    }
  }

  /** A failed member's messages can be received until it rejoins, and so is no longer a member. */
  private void requireNotReplaced(int member) {
    membership.requireMember();
    if (!admitsRejoined) {
      state.requireLiving(state.rank());
      if (member == ANY_SOURCE) {
        if (IntStream.range(0, state.size())
            .allMatch(other -> other == state.rank() || isReplaced(other))) {
          state.requireIntact();
        }
      } else if (isReplaced(member)) {
        state.requireLiving(member);
      }
    }
  }

  private boolean isReplaced(int member) {
    return membership.of(state.worldPe(member)).incarnation() != state.incarnation(member);
  }

  private void requireValid(int to, int tag) {
    state.requireAlive();
    state.worldPe(to);
    if (tag < 0) {
      throw new IllegalArgumentException("a message's tag is 0 or more, not " + tag);
    }
  }

  private void requirePattern(int from, int tag) {
    requireValid(from == ANY_SOURCE ? 0 : from, tag == ANY_TAG ? 0 : tag);
    if (membership.changes() > 0) {
      requireNotReplaced(from);
    }
  }

  private static <T> Optional<T> unlessInterrupted(Optional<T> result) {
    if (result.isEmpty() && Thread.currentThread().isInterrupted()) {
      throw interrupted();
    }
    return result;
  }

  private static WaitInterruptedException interrupted() {
    return new WaitInterruptedException(
        "interrupted while waiting for a message; none was received");
  }

  private record CheckedMessage(Message claimed) implements Message {
    @Override
    public Status status() {
      return claimed.status();
    }

    @Override
    public Status receive(MemorySegment into) {
      return claimed.receive(Buffers.requireWritable(into));
    }

    @Override
    public Request startReceive(MemorySegment into) {
      return claimed.startReceive(Buffers.requireWritable(Buffers.requireShared(into)));
    }
  }
}
