package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Status;
import io.jshmem.spi.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The senders that are out of credit with this PE, and so may hold messages that a receive wants.
 * It asks them on behalf of receives and probes, and gives them turns at a receive from any source.
 * Needs the lock.
 */
final class ThrottledSenders {
  private final MatchQueues queues;
  private final List<HeldMessageFinder> active = new ArrayList<>();
  private long wildcardTurn;
  private @Nullable Receive bound;

  ThrottledSenders(MatchQueues queues) {
    this.queues = queues;
  }

  /** Returns a finder for one sender. It counts here whenever that sender is throttled. */
  HeldMessageFinder newFinder(RingPair rings) {
    return new HeldMessageFinder(rings, queues, active);
  }

  /** Posts a receive, and tells the senders that might hold a message for it. */
  void post(Receive receive) {
    queues.post(receive);
    for (int i = 0; i < active.size(); i++) {
      active.get(i).ask(receive.team, receive.from, receive.key);
    }
  }

  /**
   * On every other call, returns a held message that a receive from any source could have. Without
   * these turns, the messages that have arrived from other senders would always come first.
   */
  @Nullable Status heldInTurn(Group team, long key) {
    if (active.isEmpty() || ++wildcardTurn % 2 == 0) {
      return null;
    }
    Status held =
        active.get((int) (wildcardTurn / 2 % active.size())).probe(team, Messages.ANY_SOURCE, key);
    return held != null && queues.firstUnexpected(key, held.source()) == null ? held : null;
  }

  /** Returns a held message that a new receive could have, if one is known. If not, asks. */
  @Nullable Status held(Group team, int from, long key) {
    return active.stream()
        .map(finder -> finder.probe(team, from, key))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * Binds a new receive from any source to the sender whose turn it is, unless another receive is
   * posted that could take that sender's message.
   */
  void bindToSender(Receive receive) {
    unbindBefore(receive.key);
    boolean mayBind =
        !active.isEmpty() && receive.from == Messages.ANY_SOURCE && queues.postedCount() == 0;
    Status held = mayBind ? heldInTurn(receive.team, receive.key) : null;
    if (held != null) {
      receive.from = held.source();
      receive.isBound = true;
      bound = receive;
    }
  }

  /**
   * Undoes {@link #bindToSender} before a receive or probe that could match the same messages,
   * which then gets the turn. Otherwise it could overtake the bound receive, whose sender may yet
   * cancel or die.
   */
  void unbindBefore(long key) {
    Receive receive = bound;
    if (receive != null
        && receive.isBound
        && receive.isPosted()
        && MatchKey.overlap(receive.key, key)) {
      unbind();
      wildcardTurn--;
    }
  }

  /** Undoes {@link #bindToSender}, because the message may be gone. */
  void unbind() {
    Receive receive = bound;
    bound = null;
    if (receive != null && receive.isBound && receive.isPosted()) {
      queues.unpost(receive);
      receive.from = Messages.ANY_SOURCE;
      receive.isBound = false;
      if (!queues.matchUnexpected(receive)) {
        post(receive);
      }
    }
  }
}
