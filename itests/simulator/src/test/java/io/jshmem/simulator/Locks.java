package io.jshmem.simulator;

import static io.jshmem.simulator.Property.ONE_HOLDER;
import static io.jshmem.simulator.Scheduler.MILLIS;

import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.names.Home;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The programs take named locks. This models only what the runtime's locks ask of the control
 * plane: a lock is a word at the home that the caller's log names; a call needs a lease; a failed
 * holder's lock is free once the log says that it is fenced; and a new home hears of the holder
 * only if that is a member.
 */
final class Locks implements Workload {
  /** Most calls are for the same. */
  static final List<String> NAMES = List.of("lock1", "lock1", "lock1", "lock2");

  private static final long RETRY = 100 * MILLIS;

  private record Place(long serial, MemberId home) {}

  /** A lock's bytes at one home. */
  private static final class Word {
    Claim owner;
    Tokens.Range range;
    long tokens;
  }

  /** One call to lock, until its unlock. */
  private static final class Claim {
    final Node node;
    final Entry lock;
    final Runnable success;
    final long holdTime;
    boolean isGranted;
    boolean isOver;

    Claim(Node node, Entry lock, long holdTime, Runnable success) {
      this.node = node;
      this.lock = lock;
      this.holdTime = holdTime;
      this.success = success;
    }
  }

  private final World world;
  private final Run run;
  private final Names names;
  private final Tokens tokens;
  private final Requests requests;
  private final Map<Place, Word> words = new HashMap<>();
  private final List<Claim> claims = new ArrayList<>();

  Locks(Run run, Names names, Tokens tokens) {
    this.world = run.world();
    this.run = run;
    this.names = names;
    this.tokens = tokens;
    this.requests = new Requests(world);
  }

  boolean isHeld(Entry lock, Node node) {
    return claims.stream().anyMatch(claim -> claim.node == node && claim.lock.equals(lock));
  }

  @Override
  public void perform(Node node) {
    if (world.chance(0.15)) {
      reserve(node, _ -> {});
    } else {
      long longest = world.chance(0.4) ? 3 * run.scenario().failureTimeout() : 300 * MILLIS;
      lock(node, world.oneOf(NAMES), world.between(0, longest), () -> {});
    }
  }

  @Override
  public void probe(Node node, Runnable success) {
    claims.stream().filter(claim -> claim.isGranted).toList().forEach(this::release);
    lock(node, world.oneOf(NAMES), 0, success);
  }

  @Override
  public List<String> unanswered() {
    List<String> waiting = new ArrayList<>(requests.unanswered());
    claims.stream()
        .filter(claim -> claim.node.isActing() && !claim.isGranted)
        .forEach(claim -> waiting.add(claim.lock.name() + " of " + claim.node));
    return waiting;
  }

  void lock(Node node, String name, long holdTime, Runnable success) {
    Consumer<Entry> claim =
        lock -> {
          claims.add(new Claim(node, lock, holdTime, success));
          acquire(claims.getLast());
        };
    node.names().shown().entries().stream()
        .filter(entry -> entry.name().equals(name))
        .findAny()
        .ifPresentOrElse(
            claim, () -> names.create(node, Entry.wanted(name, EntryType.LOCK, 0), claim));
  }

  private void acquire(Claim claim) {
    Node node = claim.node;
    if (!node.isActing() || !node.names().isUsable(claim.lock)) {
      release(claim);
      return;
    }
    Word word = run.bug().hasLease(node) ? reach(claim) : null;
    if (word == null || !(word.owner == claim || isFree(word, node))) {
      node.after(world.between(0, RETRY), () -> acquire(claim));
      return;
    }
    word.owner = claim;
    if (word.range == null) {
      reserve(
          node,
          range -> word.range = word.owner == claim && word.range == null ? range : word.range);
      awaitRange(claim, word, world.now() + run.scenario().failureTimeout());
      return;
    }
    long token = word.range.first() + word.tokens++;
    world.trace("%s holds %s, with the token %x", node, claim.lock.name(), token);
    claim.isGranted = true;
    hold(claim, world.now() + (run.hasFaults() ? claim.holdTime : 0));
    if (!node.place().isDropped()) {
      tokens.check(claim.lock.name(), token, word.range, world.now() + 1);
    }
    if (claim.holdTime > run.scenario().failureTimeout()) {
      run.moments().onLongHold(node.pe());
    }
    claim.success.run();
  }

  private void awaitRange(Claim claim, Word word, long deadline) {
    claim.node.after(
        20 * MILLIS,
        () -> {
          if (word.range == null && world.now() < deadline) {
            awaitRange(claim, word, deadline);
          } else {
            acquire(claim);
          }
        });
  }

  private void hold(Claim claim, long until) {
    for (Claim other : claims) {
      ONE_HOLDER.check(
          other == claim || !other.lock.equals(claim.lock) || !mayAct(other) || !mayAct(claim),
          "%s and %s both hold %s",
          claim.node,
          other.node,
          claim.lock.name());
    }
    claim.node.after(
        Math.clamp(until - world.now(), 0, RETRY),
        () -> {
          if (world.now() < until && !claim.isOver) {
            hold(claim, until);
          } else {
            release(claim);
          }
        });
  }

  private boolean mayAct(Claim claim) {
    return claim.isGranted
        && claim.node.isActing()
        && run.bug().hasLease(claim.node)
        && !claim.node.place().isDropped();
  }

  private void release(Claim claim) {
    claim.isOver = true;
    claims.remove(claim);
  }

  private boolean isFree(Word word, Node caller) {
    Claim owner = word.owner;
    if (owner == null || owner.isOver || owner.node.departure() == Member.Status.GONE) {
      return true;
    }
    Member seat = caller.state().memberTable().get(owner.node.pe().number());
    boolean isTaken =
        seat.id().incarnation() > owner.node.id().incarnation()
            || (seat.id().equals(owner.node.id()) && seat.hasFailed() && caller.state().isFenced());
    if (isTaken) {
      world.reach(
          owner.node.isActing()
              ? Situation.LOCK_TAKEN_FROM_LIVING
              : Situation.LOCK_TAKEN_FROM_DEAD);
    }
    return isTaken;
  }

  /** Returns the lock's word at the home that the caller knows, if it can reach that. */
  private Word reach(Claim claim) {
    Home home = claim.node.names().homeOf(claim.lock);
    Member member = claim.node.state().memberTable().get(home.member().pe());
    Node host = run.nodeOf(member);
    // A PE that has gone in a job with no deaths leaves its memory mapped.
    if (!member.id().equals(home.member())
        || !(claim.node.dataPlane().reaches(host) || host.departure() == Member.Status.GONE)) {
      return null;
    }
    return words.computeIfAbsent(
        new Place(claim.lock.serial(), home.member()), _ -> recover(claim, home));
  }

  private Word recover(Claim caller, Home home) {
    Word word = new Word();
    if (home.epoch() > 0) {
      world.reach(Situation.LOCK_MOVED);
    }
    for (Claim claim : claims) {
      if (claim.isGranted
          && claim.lock.equals(caller.lock)
          && caller.node.state().memberTable().isLiving(claim.node.id())) {
        world.reach(Situation.LOCK_MOVED_WHILE_HELD);
        word.owner = claim;
      }
    }
    return word;
  }

  private void reserve(Node node, Consumer<Tokens.Range> success) {
    long calledAt = world.now();
    requests.await(
        node,
        "a range of tokens",
        node.names().driver().reserveTokens(node.pe().wallClock()),
        outcome -> {
          if (!outcome.isFailure()) {
            Tokens.Range range = Tokens.Range.of(outcome.value(), node);
            world.trace("%s has the tokens from %x", node, range.first());
            tokens.check("a range", range.first(), range, calledAt);
            success.accept(range);
            run.moments().onAcknowledgement();
          }
        });
  }
}
