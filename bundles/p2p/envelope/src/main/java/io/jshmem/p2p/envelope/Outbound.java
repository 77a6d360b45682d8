package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Group;
import io.jshmem.spi.support.Buffers;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a link. Messages leave in order, as far as the receiver's window allows. The
 * rest are held, and one of those leaves out of turn only when the receiver accepts an offer of it.
 * Under the office's lock.
 */
final class Outbound {
  final Office office;
  final int peer;
  private final Link link;
  private final Held held = new Held();

  /** The sends that the receiver knows of and has not finished with, by id. */
  private final Map<Long, Send> announced = new HashMap<>();

  private final Queue<Send> streaming = new ArrayDeque<>();

  /**
   * While an offer is out nothing else leaves, so that the receiver judges it on all that came
   * before.
   */
  private @Nullable Send offered;

  private long spent;
  private long credit;

  /** Set when waiting for room was in vain, until the receiver next shows that it is receiving. */
  boolean stalled;

  Outbound(Office office, Link link, int peer) {
    this.office = office;
    this.link = link;
    this.peer = peer;
  }

  /** Returns whether a small message could be written now. */
  boolean hasRoom(long bytes) {
    RingWriter writer = link.writer;
    return writer != null
        && held.isEmpty()
        && spent - credit < Limits.WINDOW
        && writer.hasRoom(bytes);
  }

  /** Writes a small message, for which there must be room. */
  void write(int source, long key, MemorySegment data) {
    link.writer().eager(source, key, data);
    spent += Limits.cost(data.byteSize());
  }

  void submit(Send send) {
    send.id = office.nextId();
    held.add(send);
    pump();
  }

  /** Copies a held small message aside and reports it as sent, if the backlog has room. */
  void setAside(Send send) {
    long cost = Limits.cost(send.bytes);
    if (send.places != null
        && send.isEager()
        && !send.isOver()
        && link.writer != null
        && office.backlog + cost <= Limits.BACKLOG) {
      send.buffer = MemorySegment.ofArray(send.reachable().toArray(JAVA_BYTE));
      send.backlog = cost;
      office.backlog += cost;
      send.report();
    }
  }

  boolean isConnected() {
    return link.writer != null;
  }

  boolean hasWork() {
    return !held.isEmpty() || !streaming.isEmpty();
  }

  boolean isIdle() {
    return !hasWork() && announced.isEmpty();
  }

  /** Returns, for each request that is not finished, a measure that falls as it moves. */
  LongStream outstanding() {
    return sends().stream()
        .filter(send -> !send.isOver())
        .mapToLong(send -> 1 + send.bytes - send.streamed);
  }

  /**
   * Returns whether there are messages, reported as sent, that would be lost if this PE left now.
   */
  boolean owesMessages() {
    return sends().stream().anyMatch(send -> send.backlog > 0 && send.loan == null);
  }

  /** Writes what can be written, and returns whether there was anything. */
  boolean pump() {
    RingWriter writer = link.writer;
    if (writer == null) {
      return false;
    }
    boolean wrote = false;
    for (Send next = held.first(); next != null && mayRelease(next, writer); next = held.first()) {
      held.remove(next);
      release(next);
      wrote = true;
    }
    wrote |= offered == null && offer();
    // A bounded number, so that the lock is not held for all of a large message.
    for (int chunks = 0; chunks < 4 && stream(writer); chunks++) {
      wrote = true;
    }
    return wrote;
  }

  void onCredit(long total) {
    credit = total;
    stalled = false;
  }

  void onNoInterest() {
    held.clearInterests();
  }

  void onInterest(long key) {
    held.addInterest(key);
  }

  void onVerdict(boolean accepted) {
    Send send = requireNonNull(offered);
    offered = null;
    if (accepted) {
      held.remove(send);
      send.matched = true;
      announced.put(send.id, send);
    } else {
      send.loan = null;
      if (send.wantsCancel) {
        withdraw(send);
      }
    }
  }

  void onPull(long id) {
    Send send = requireNonNull(announced.remove(id));
    send.matched = true;
    streaming.add(send);
  }

  void onTaken(long id) {
    finish(requireNonNull(announced.remove(id)));
  }

  void onDropped(long id) {
    Send send = requireNonNull(announced.remove(id));
    RuntimeException cause =
        send.hasLostBuffer() ? send.lostBufferError() : Office.destroyedError(send.team);
    send.release();
    send.end(cause);
  }

  void onRetracted(long id, boolean dropped) {
    Send send = dropped ? announced.remove(id) : announced.get(id);
    if (send != null && dropped) {
      cancelled(send);
    } else if (send != null) {
      send.matched = true;
    }
  }

  void cancel(Send send) {
    if (send.wantsCancel || send.matched) {
      return;
    }
    send.wantsCancel = true;
    if (send.places == null) {
      retract(send);
    } else if (!send.equals(offered)) {
      withdraw(send);
    }
  }

  /** Withdraws the sends to a destroyed team that are not matched, and fails them. */
  void withdrawAll(Group team) {
    for (Send send : sends()) {
      if (send.team.equals(team) && !send.wantsCancel) {
        send.withdrawal = Office.destroyedError(team);
        cancel(send);
      }
    }
  }

  /** Makes sure that the receiver takes nothing more from a send's buffer. */
  void takeBack(Send send) {
    if (send.loan != null) {
      send.loan.revoke();
    }
    if (send.gaveOffset) {
      link.revokeOffsets();
    }
    send.release();
  }

  /**
   * Gives up a send whose buffer must not be touched any more. If it was matched, that receive
   * fails.
   */
  void detach(Send send) {
    takeBack(send);
    if (send.places != null && !send.equals(offered)) {
      held.remove(send);
      forgetOffers(send);
    } else if (!send.isOver() && link.isUsable()) {
      cancel(send);
    }
  }

  /**
   * Gives up the sends that the program was not yet told are sent; with {@code all}, the others
   * too.
   */
  void failAll(Function<Send, RuntimeException> cause, boolean all) {
    for (Send send : sends()) {
      if (all || !send.isOver()) {
        send.detach(cause.apply(send));
      }
    }
    if (all) {
      held.all().forEach(held::remove);
      announced.clear();
      streaming.clear();
    }
  }

  List<Send> sends() {
    return Stream.of(held.all(), announced.values(), streaming)
        .flatMap(Collection::stream)
        .toList();
  }

  /**
   * When closing, the window is passed: the backlog is bounded too, and could not be fetched later.
   */
  private boolean mayRelease(Send next, RingWriter writer) {
    return offered == null
        && (spent - credit < Limits.WINDOW || office.flushing)
        && writer.hasRoom(next.isEager() ? next.bytes : 0);
  }

  private void release(Send send) {
    if (!send.isEager()) {
      announce(Kind.READY, send, lend(send), 0);
      spent += Limits.cost(0);
      announced.put(send.id, send);
      return;
    }
    try {
      write(send.source, send.key, send.reachable());
      finish(send);
    } catch (IllegalStateException closedArena) {
      send.onBufferLost();
      release(send);
    }
  }

  private boolean offer() {
    Held.Find find = held.search();
    if (find == null) {
      return false;
    }
    Send send = find.send();
    offered = send;
    send.wasOffered = true;
    long flags =
        (held.isFirstOfTeam(send) ? Inquiry.FIRST_OF_TEAM : 0)
            | (find.interest() == send.key ? 0 : Inquiry.FOR_ANY_TAG);
    announce(Kind.OFFER, send, send.isEager() ? Source.RING : lend(send), flags);
    return true;
  }

  private void announce(int kind, Send send, long where, long flags) {
    send.gaveOffset |= where > 0;
    long extra = link.revocations() << Inquiry.FLAG_BITS | flags;
    link.writer().control(kind, send.source, send.key, send.bytes, send.id, where, extra);
  }

  /**
   * Returns the {@link Source} from which the receiver can have the payload with the fewest copies.
   */
  private long lend(Send send) {
    Office neighbour = link.neighbour;
    MemorySegment data = send.buffer;
    // A send that starts while its array is freed may come after the others were taken back.
    if (data == null || !data.scope().isAlive()) {
      return Source.RING;
    }
    if (neighbour != null) {
      Loan loan = new Loan(Buffers.isConfined(data) ? Operation.unconfined(data) : data);
      send.loan = loan;
      neighbour.loans.put(send.id, loan);
      return Source.LOAN;
    }
    return link.isMapped() ? office.offsetInRegion(data) : Source.RING;
  }

  private boolean stream(RingWriter writer) {
    Send send = streaming.peek();
    if (send == null) {
      return false;
    }
    long bytes = Math.min(RingLayout.CHUNK_BYTES, send.bytes - send.streamed);
    if (!writer.hasRoom(bytes)) {
      return false;
    }
    try {
      if (send.buffer != null) {
        writer.chunk(send.id, send.reachable(), send.streamed, bytes);
        send.streamed += bytes;
      }
    } catch (IllegalStateException closedArena) {
      send.end(closedArena);
    }
    if (send.buffer == null) {
      writer.control(Kind.ABORT, 0, 0, streaming.remove().id);
    } else if (send.streamed == send.bytes) {
      finish(streaming.remove());
    }
    return true;
  }

  private void withdraw(Send send) {
    held.remove(send);
    forgetOffers(send);
    cancelled(send);
  }

  /** The receiver may remember a rejected offer, for a probe. */
  private void forgetOffers(Send send) {
    if (send.wasOffered && link.isUsable()) {
      retract(send);
    }
  }

  private void retract(Send send) {
    link.writer().control(Kind.RETRACT, send.source, send.key, 0, send.id, 0, 0);
  }

  private static void cancelled(Send send) {
    send.release();
    if (send.withdrawal != null) {
      send.end(send.withdrawal);
    } else if (!send.isOver()) {
      send.markCancelled();
    }
  }

  private static void finish(Send send) {
    send.release();
    send.report();
  }
}
