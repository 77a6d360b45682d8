package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Status;
import io.jshmem.spi.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The inquiries of the peers whose windows are full, and their turns at a wildcard. Under the
 * office's lock.
 */
final class Inquiries {
  private final Office office;
  private final List<Inquiry> active = new ArrayList<>();
  private long wildcardTurn;
  private @Nullable Receive narrowed;

  Inquiries(Office office) {
    this.office = office;
  }

  void add(Inquiry inquiry) {
    active.add(inquiry);
  }

  void remove(Inquiry inquiry) {
    active.remove(inquiry);
  }

  void askFor(Receive receive) {
    for (int i = 0; i < active.size(); i++) {
      active.get(i).ask(receive.team, receive.from, receive.key);
    }
  }

  /**
   * Every other time, returns a message that a sender holds and that a wildcard could have. Without
   * this turn, those that have arrived from other senders would always come first.
   */
  @Nullable Status heldInTurn(Group team, long key) {
    if (active.isEmpty() || ++wildcardTurn % 2 == 0) {
      return null;
    }
    Status held =
        active.get((int) (wildcardTurn / 2 % active.size())).probe(team, Messages.ANY_SOURCE, key);
    return held != null && office.matcher.firstUnexpected(key, held.source()) == null ? held : null;
  }

  /** Returns a held message that a new receive could have, if one has been seen; if not, asks. */
  @Nullable Status held(Group team, int from, long key) {
    return active.stream()
        .map(inquiry -> inquiry.probe(team, from, key))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * Gives a wildcard to the sender whose turn it is, if no other receive is posted that could take
   * its message.
   */
  void narrow(Receive receive) {
    boolean mayNarrow =
        !active.isEmpty()
            && receive.from == Messages.ANY_SOURCE
            && office.matcher.postedCount() == 0;
    Status held = mayNarrow ? heldInTurn(receive.team, receive.key) : null;
    if (held != null) {
      receive.from = held.source();
      receive.narrowed = true;
      narrowed = receive;
    }
  }

  /** Undoes {@link #narrow}, because the message may be gone. */
  void widen() {
    Receive receive = narrowed;
    narrowed = null;
    if (receive != null && receive.narrowed && receive.entry.isQueued()) {
      office.matcher.unpost(receive);
      receive.from = Messages.ANY_SOURCE;
      receive.narrowed = false;
      office.matchOrPost(receive);
    }
  }
}
