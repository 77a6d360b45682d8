package io.jshmem.simulator;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One PE's place in the job: its host, its clock, and the process that runs there, if any. */
final class Pe {
  private final World world;
  private final int number;
  private final int host;
  private final List<Runnable> held = new ArrayList<>();
  private final Disk disk = new Disk();
  private long clockOffset;
  private long wallClockOffset;
  private int starts;
  private int nodes;
  private boolean isRunning;
  private boolean isHostUp = true;
  private boolean isPaused;
  private @Nullable Node node;

  Pe(World world, int number, int host) {
    this.world = world;
    this.number = number;
    this.host = host;
  }

  int number() {
    return number;
  }

  int host() {
    return host;
  }

  long nanoTime() {
    return world.now() + clockOffset;
  }

  /** Returns the time of day, which is up to an hour off. */
  long wallClock() {
    return world.now() + wallClockOffset;
  }

  Disk disk() {
    return disk;
  }

  /** Returns its latest node, which may be closed. */
  @Nullable Node node() {
    return node;
  }

  void setNode(Node latest) {
    node = latest;
  }

  /** Returns a number that tells its next node from the earlier ones. */
  int nextNode() {
    return nodes++;
  }

  /** Returns how many processes it has had. */
  int starts() {
    return starts;
  }

  boolean isRunning() {
    return isRunning;
  }

  boolean isHostUp() {
    return isHostUp;
  }

  boolean isPaused() {
    return isPaused;
  }

  void bootHost() {
    isHostUp = true;
  }

  void start() {
    starts++;
    isRunning = true;
    bootHost();
    wallClockOffset = (1_800_000_000 + world.between(-3_600, 3_600)) * Scheduler.SECONDS;
    // Some clocks overflow during the run, as System.nanoTime may.
    clockOffset =
        world.chance(0.1)
            ? Long.MAX_VALUE - world.now() - world.between(0, 20 * Scheduler.SECONDS)
            : world.newRandom().nextLong();
  }

  /** Ends the process at once. If its host goes down with it, nobody is told. */
  void kill(boolean withHost) {
    isRunning = false;
    isPaused = false;
    isHostUp &= !withHost;
    held.clear();
    if (node != null) {
      node.end();
    }
  }

  void pause() {
    isPaused = isRunning;
  }

  /** Lets the threads go on, in any order. */
  void resume() {
    isPaused = false;
    held.forEach(task -> world.after(world.between(0, Scheduler.MILLIS), task));
    held.clear();
  }

  /** Keeps a task until the pause is over. */
  void hold(Runnable task) {
    held.add(task);
  }

  @Override
  public String toString() {
    return "PE " + number;
  }
}
