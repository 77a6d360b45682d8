package io.jshmem.p2p.envelope;

import io.jshmem.Request;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Group;
import java.lang.foreign.MemorySegment;

/**
 * One team's sends: the short way into the ring, and what a blocking call does when that is barred.
 */
final class Sender {
  private final Office office;
  private final Group team;
  private final int rank;

  Sender(Office office, Group team) {
    this.office = office;
    this.team = team;
    this.rank = team.rank();
  }

  boolean send(int to, int tag, MemorySegment data, boolean synchronous) {
    return (!synchronous && tryWrite(to, tag, data)) || sendSlowly(to, tag, data, synchronous);
  }

  Request startSend(int to, int tag, MemorySegment data, boolean synchronous) {
    return !synchronous && tryWrite(to, tag, data)
        ? new Sent(office.pe.waits(), rank, tag, data.byteSize())
        : start(to, tag, data, synchronous);
  }

  private Send start(int to, int tag, MemorySegment data, boolean synchronous) {
    office.lock();
    try {
      office.requireOpen(team);
      Link link = office.link(team.worldPe(to));
      Send send = new Send(link.outbound, team, key(to, tag), data, synchronous);
      submit(link, send);
      return send;
    } finally {
      office.unlock();
    }
  }

  private void submit(Link link, Send send) {
    RuntimeException lack = link.greet();
    if (lack != null) {
      send.end(lack);
    } else if (link.isBroken()) {
      send.end(link.failure(send.describe()));
    } else {
      link.outbound.submit(send);
    }
  }

  private boolean tryWrite(int to, int tag, MemorySegment data) {
    if (data.byteSize() > Limits.EAGER_BYTES) {
      return false;
    }
    office.lock();
    try {
      office.requireOpen();
      Link link = office.link(team.worldPe(to));
      // The credit that is lacking may be waiting in the ring.
      boolean writes =
          link.isUsable()
              && (link.outbound.hasRoom(data.byteSize())
                  || (link.advance() && link.outbound.hasRoom(data.byteSize())));
      if (writes) {
        link.outbound.write(rank, key(to, tag), data);
      }
      return writes;
    } finally {
      office.unlock();
    }
  }

  private boolean sendSlowly(int to, int tag, MemorySegment data, boolean synchronous) {
    if (!synchronous && data.byteSize() <= Limits.EAGER_BYTES && retryBriefly(to, tag, data)) {
      return true;
    }
    Send send = start(to, tag, data, synchronous);
    try {
      if (!synchronous && awaitChance(send)) {
        goOnEarly(send);
      }
      if (!send.awaitEnd(Deadline.ON_INTERRUPT) && send.cancel()) {
        return false;
      }
      send.awaitEnd(Deadline.NEVER);
    } catch (RuntimeException | Error e) {
      office.abandon(send, e);
      throw e;
    }
    send.status();
    return true;
  }

  /**
   * A receiver that is only a little slower soon makes room, and then nothing need be allocated.
   */
  private boolean retryBriefly(int to, int tag, MemorySegment data) {
    Outbound outbound = outboundTo(to);
    for (int attempt = 0; !outbound.stalled; attempt++) {
      boolean waited = office.pe.waits().pause(attempt, Deadline.ON_INTERRUPT);
      if (tryWrite(to, tag, data)) {
        return true;
      }
      outbound.stalled = !waited;
    }
    return false;
  }

  /**
   * Waits until a send could be set aside, if ever: a small one needs its link, and a large one to
   * be lent.
   */
  private boolean awaitChance(Send send) {
    return send.bytes <= mostSetAside(send)
        && send.awaitUntil(
            () -> send.isEager() ? send.outbound.isConnected() : send.places == null,
            Deadline.ON_INTERRUPT);
  }

  private long mostSetAside(Send send) {
    return send.outbound.peer == office.pe.job().pe() ? Limits.BACKLOG : Limits.RACE_BYTES;
  }

  /**
   * Copies the payload aside where that is cheap, so that the program need not wait for the
   * receiver.
   */
  private void goOnEarly(Send send) {
    Loan loan = null;
    office.lock();
    try {
      send.outbound.setAside(send);

      if (send.loan != null
          && send.places == null
          && !send.isOver()
          && send.bytes <= Limits.BACKLOG - office.backlog) {
        loan = send.loan;
        send.backlog = send.bytes;
        office.backlog += send.bytes;
      }
    } finally {
      office.unlock();
    }
    if (loan != null && loan.setAside()) {
      office.locked(send::report);
    }
  }

  private Outbound outboundTo(int to) {
    office.lock();
    try {
      Link link = office.link(team.worldPe(to));
      var _ = link.greet(); // A lack of room is reported when the send is submitted.
      return link.outbound;
    } finally {
      office.unlock();
    }
  }

  private long key(int to, int tag) {
    return Keys.of(team.context(to), tag);
  }
}
