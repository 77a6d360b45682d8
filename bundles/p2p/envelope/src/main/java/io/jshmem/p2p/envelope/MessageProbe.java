package io.jshmem.p2p.envelope;

import io.jshmem.Messages;
import io.jshmem.Status;
import io.jshmem.spi.Dependency;
import io.jshmem.spi.Group;
import io.jshmem.spi.Wait;
import org.jspecify.annotations.Nullable;

/** Looks for a message and takes nothing. As a wait, it is over when another look is worthwhile. */
final class MessageProbe implements Wait {
  private final ProgressDriver driver;
  private final MessageMatcher matcher;
  private final Group team;
  private final int from;
  private final long key;
  private volatile long versionSeen;

  /** Set when a probe for any source finds that the team's other members are gone. */
  private volatile boolean seemsAlone;

  private int refusalsSeen = -1;

  MessageProbe(ProgressDriver driver, MessageMatcher matcher, Group team, int from, long key) {
    this.driver = driver;
    this.matcher = matcher;
    this.team = team;
    this.from = from;
    this.key = key;
  }

  /** Returns what a receive would match now, and throws if no message can come any more. */
  @Nullable Status look() {
    driver.poll();
    try (var _ = driver.engineLock().acquire()) {
      driver.requireOpen(team);
      boolean alone = seemsAlone && matcher.isAlone(team);
      seemsAlone = false;
      Status status = matcher.peek(team, from, key);
      versionSeen = matcher.version();
      if (status == null && alone) {
        throw matcher.aloneError(team, describe());
      }
      if (status == null && from != Messages.ANY_SOURCE) {
        refusalsSeen = matcher.requireReachable(team.worldPe(from), refusalsSeen, this);
      }
      return status;
    }
  }

  @Override
  public boolean isOver() {
    return seemsAlone || matcher.version() != versionSeen;
  }

  @Override
  public String describe() {
    return Receive.describe(team, from, key);
  }

  @Override
  public String explain() {
    try (var _ = driver.engineLock().acquire()) {
      return describe() + matcher.queues().nearMisses(team, from, key);
    }
  }

  @Override
  public Dependency dependency() {
    return Dependency.anyOf(Receive.senders(team, from));
  }

  @Override
  public void check() {
    driver.poll();
    if (from == Messages.ANY_SOURCE) {
      driver.runLivenessCheck(() -> seemsAlone = matcher.isAlone(team));
    }
  }
}
