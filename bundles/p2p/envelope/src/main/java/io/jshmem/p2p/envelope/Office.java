package io.jshmem.p2p.envelope;

import static java.util.Objects.requireNonNull;

import io.jshmem.Messages;
import io.jshmem.ShmemException;
import io.jshmem.Status;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.FailureListener;
import io.jshmem.spi.Group;
import io.jshmem.spi.Mailbox;
import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.Pe;
import io.jshmem.spi.Wait;
import io.jshmem.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One PE's message engine: its links, its matching, and the lock under which they change. PEs share
 * no lock.
 */
final class Office implements MessageEngine, FailureListener {

  final Pe pe;
  final Window own;

  /** Never 0, which stands for a peer that is not mapped. */
  final long token = ThreadLocalRandom.current().nextLong() | 1;

  final Greetings greetings;
  final Matcher matcher = new Matcher();

  final Inquiries inquiries = new Inquiries(this);

  /** What neighbours have lent, by the message's id, until its record is read. Lock-free. */
  final Map<Long, Loan> loans = new ConcurrentSkipListMap<>();

  /** The cost of the messages that were copied aside. */
  long backlog;

  /** Set while closing, once only the backlog is left to send. */
  boolean flushing;

  private final Offices offices;
  private final OfficeLock lock = new OfficeLock();
  private final Departures departures = new Departures(this);
  private final @Nullable Link[] links;
  private volatile Link[] connected = {};
  private int turn;

  private long sends;
  private volatile long news;

  private boolean closing;

  Office(Pe pe, Offices offices) {
    this.pe = pe;
    this.own = pe.window(pe.job().pe());
    this.greetings = new Greetings(pe);
    this.links = new Link[pe.job().size()];
    this.offices = offices;
    offices.add(this);
  }

  @Override
  public Mailbox mailbox(Group team) {
    return new TeamMailbox(this, team);
  }

  void lock() {
    lock.lock();
  }

  void unlock() {
    lock.unlock();
  }

  void locked(Runnable action) {
    lock();
    try {
      action.run();
    } finally {
      unlock();
    }
  }

  /**
   * Takes a small message straight from a peer's ring, with no receive posted, if it is next there
   * or comes within microseconds. Returns null if it does not, or if anything else could claim it
   * first.
   */
  @Nullable Status receiveAtOnce(int peer, int source, long key, MemorySegment into, int width) {
    lock();
    try {
      Link link = links[peer];
      boolean clear =
          !closing && matcher.postedCount() == 0 && matcher.firstUnexpected(key, source) == null;
      return clear && link != null ? link.takeNext(source, key, into, width, lock) : null;
    } finally {
      unlock();
    }
  }

  @Override
  public boolean advance() {
    if (!needsAttention()) {
      return false;
    }
    // Not just tried: a caller that then went to sleep would miss what the holder leaves undone.
    lock();
    try {
      return advanceLocked();
    } finally {
      unlock();
    }
  }

  boolean advanceLocked() {
    boolean did = takeGreetings();
    Link[] all = connected;
    // Each peer is first in turn, so that a wildcard starves none.
    turn = turn + 1 < all.length ? turn + 1 : 0;
    for (int i = 0; i < all.length; i++) {
      did |= all[turn + i < all.length ? turn + i : turn + i - all.length].advance();
    }

    return did;
  }

  /** Reads all that is in the rings now, so that nothing is failed which has in fact happened. */
  void catchUp() {
    for (int round = 0; round <= RingLayout.CELLS / Link.BATCH; round++) {
      if (!advanceLocked()) {
        return;
      }
    }
  }

  @Override
  public void onSegmentsClosed() {
    lock();
    try {
      if (!closing && operations().anyMatch(Operation::hasLostBuffer)) {
        catchUp();
        operations().filter(Operation::hasLostBuffer).toList().forEach(Operation::onBufferLost);
      }
    } finally {
      unlock();
    }
  }

  private Stream<Operation> operations() {
    return Stream.concat(
        matcher.posted().stream(),
        links()
            .flatMap(
                link -> Stream.concat(link.outbound.sends().stream(), link.inbound.fetching())));
  }

  @Override
  public void flush() {
    for (Link link : connected) {
      link.flush();
    }
  }

  @Override
  public boolean isPending() {
    lock();
    try {
      return matcher.postedCount() > 0 || links().anyMatch(link -> !link.isIdle());
    } finally {
      unlock();
    }
  }

  /** Advances, and now and then fails what waits for a peer that is gone. */
  void poll() {
    advance();
    departures.noticeIfDue();
  }

  /** Waits for a condition that this office's own progress brings about. */
  boolean await(BooleanSupplier condition, Supplier<String> description, Deadline deadline) {
    Wait wait =
        new Wait() {
          @Override
          public boolean isOver() {
            return condition.getAsBoolean();
          }

          @Override
          public String describe() {
            return description.get();
          }

          @Override
          public void check() {
            poll();
          }
        };
    return pe.waits().await(wait, deadline);
  }

  /** Returns the link to a peer, which has no rings until it has greeted. */
  Link link(int peer) {
    Link link = links[peer];
    if (link == null || (link.isRetired() && !pe.isGone(peer))) {
      link = new Link(this, peer);
      links[peer] = link;
    }
    return link;
  }

  @Nullable Link linkIfAny(int peer) {
    return links[peer];
  }

  @Override
  public void beforeReturn(int peer) {
    lock();
    try {
      if (!closing) {
        // Its greeting may be among the last things that it wrote.
        advanceLocked();
        Link last = link(peer);
        last.retire();
        greetings.forget(peer);
        connected =
            Arrays.stream(connected).filter(link -> !link.equals(last)).toArray(Link[]::new);
      }
    } finally {
      unlock();
    }
  }

  Stream<Link> links() {
    return Arrays.stream(links).flatMap(Stream::ofNullable);
  }

  /** Matches a new receive against the unexpected messages, or posts it. */
  void post(Receive receive) {
    inquiries.narrow(receive);
    matchOrPost(receive);
  }

  void matchOrPost(Receive receive) {
    Envelope envelope = matcher.firstUnexpected(receive.key, receive.from);
    if (envelope != null) {
      matcher.remove(envelope);
      envelope.from.match(envelope, receive);
      return;
    }
    Link link =
        receive.from == Messages.ANY_SOURCE ? null : link(receive.team.worldPe(receive.from));
    if (link != null && link.isBroken()) {
      receive.end(link.failure(receive.describe()));
      return;
    }
    RuntimeException lack = link == null ? null : link.greetIfRefused();
    if (lack != null) {
      receive.end(lack);
      return;
    }
    matcher.post(receive);
    inquiries.askFor(receive);
  }

  /**
   * Makes sure that an operation, whose blocking call is about to throw, touches its buffer no
   * more.
   */
  void abandon(Operation operation, Throwable thrown) {
    RuntimeException cause =
        thrown instanceof RuntimeException unchecked
            ? unchecked
            : new ShmemException("its call failed", thrown);
    lock();
    try {
      if (!operation.isOver()) {
        operation.detach(cause);
      }
    } catch (IllegalStateException unmapped) {
      operation.end(cause);
    } finally {
      unlock();
    }
  }

  /** Returns an id that no send of another PE has, as neighbours' loans share a map. */
  long nextId() {
    return ++sends * links.length + pe.job().pe();
  }

  /** Records that a probe which found nothing may find something now. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  void noteNews() {
    news++;
  }

  long news() {
    return news;
  }

  Departures departures() {
    return departures;
  }

  @Nullable Office neighbour(long peerToken) {
    return offices.find(peerToken);
  }

  /**
   * Returns where a segment is in this PE's region, or {@link Source#RING} if it is not symmetric
   * memory.
   */
  long offsetInRegion(MemorySegment segment) {
    MemorySegment region = requireNonNull(own.mapped());
    long offset = segment.address() - region.address();
    return segment.isNative() && offset > 0 && offset <= region.byteSize() - segment.byteSize()
        ? offset
        : Source.RING;
  }

  void requireOpen() {
    if (closing) {
      throw closedError();
    }
  }

  /** Throws if this office is closed, or the team destroyed. */
  void requireOpen(Group team) {
    requireOpen();
    if (matcher.isDestroyed(team.context(team.rank()))) {
      throw destroyedError(team);
    }
  }

  static IllegalStateException destroyedError(Group team) {
    return new IllegalStateException(team.name() + " was destroyed");
  }

  IllegalStateException closedError() {
    return new IllegalStateException("PE " + pe.job().pe() + " has closed its Shmem");
  }

  @Override
  public void close() {
    lock();
    closing = true;
    unlock();
    try {
      new Closing(this).run();
      flush();
    } finally {
      offices.remove(this);
    }
  }

  private boolean needsAttention() {
    for (Link link : connected) {
      if (link.needsAttention()) {
        return true;
      }
    }
    return greetings.areWaiting();
  }

  /** Returns whether there were any. */
  boolean takeGreetings() {
    if (!greetings.areWaiting()) {
      return false;
    }
    greetings.acknowledge();
    for (int peer = 0; peer < links.length; peer++) {
      if (links[peer] != null || greetings.requestsOf(peer) != 0) {
        link(peer).onGreeting();
      }
    }
    return true;
  }

  void onConnected(Link link) {
    Link[] more = Arrays.copyOf(connected, connected.length + 1);
    more[more.length - 1] = link;
    connected = more;
  }
}
