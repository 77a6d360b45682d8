package io.jshmem.itests.programs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Compare;
import io.jshmem.Components;
import io.jshmem.Longs;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import jdk.jfr.Recording;

/** Programs whose components change while they run; the first argument picks one. */
@SuppressWarnings("LockNotBeforeTry") // A failure ends the process.
public final class Swaps {
  private final Shmem shmem;
  private final Components components;
  private final int me;
  private final int next;

  private Swaps(Shmem shmem) {
    this.shmem = shmem;
    this.components = shmem.components();
    this.me = shmem.myPe();
    this.next = (me + 1) % shmem.nPes();
  }

  public static void main(String[] args) throws Exception {
    try (Shmem shmem = Shmem.init()) {
      Swaps program = new Swaps(shmem);
      switch (args[0]) {
        case "storm" ->
            program.storm(
                Long.parseLong(args[1]),
                Integer.parseInt(args[2]),
                args[3],
                List.of(args[4].split(",", -1)));
        case "follow" -> program.follow(Path.of(args[1]));
        case "stuck" -> program.stuck(Path.of(args[1]));
        case "all-at-once" -> program.allAtOnce();
        case "after-leaving" -> program.afterLeaving();
        case "breaks" -> program.breaks(args[1]);
        case "observed" -> program.observed(Path.of(args[1]));
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
  }

  /** The PEs take turns to select another component, under load. */
  private void storm(long seed, int swaps, String framework, List<String> choices)
      throws InterruptedException {
    SymmetricLongs turn = shmem.heap().longs(1);
    Load load = new Load(shmem, seed);
    SplittableRandom random = new SplittableRandom(seed);
    int choice = 0;
    for (int swap = 0; swap < swaps; swap++) {
      choice = (choice + 1 + random.nextInt(choices.size() - 1)) % choices.size();
      if (swap % shmem.nPes() == me) {
        turn.local().waitUntil(0, Compare.EQ, swap);
        String wanted = choices.get(choice);
        assertThat(components.selected(framework)).isNotEqualTo(wanted);
        components.set(framework, wanted);
        assertThat(components.selected(framework)).isEqualTo(wanted);
        assertThat(components.transportTo(next)).isEqualTo(components.selected("spml"));
        turn.at(next).signal(0, Signal.SET, swap + 1);
      }
    }
    shmem.barrierAll();
    load.finish();
    say("exact after " + swaps + " swaps");
  }

  /** Prints each transport that it comes to be on, under load, until a file exists. */
  private void follow(Path end) throws InterruptedException {
    Load load = new Load(shmem, 1);
    for (String last = ""; !Files.exists(end); Thread.sleep(10)) {
      String transport = components.transportTo(next);
      if (!transport.equals(last)) {
        say(transport);
      }
      last = transport;
    }
    load.finish();
  }

  /** PE 0 holds a lock for which PE 1 waits, and PE 2 waits in a barrier, until a file exists. */
  private void stuck(Path end) throws InterruptedException {
    SymmetricLock lock = shmem.heap().lock();
    if (me == 0) {
      lock.lock();
    }
    shmem.barrierAll();
    say("holding");
    if (me == 1) {
      lock.lock();
    }
    while (me == 0 && !Files.exists(end)) {
      Thread.sleep(10);
    }
    if (me < 2) {
      lock.unlock();
    }
    shmem.barrierAll();
  }

  private void allAtOnce() {
    for (int round = 0; round < 10; round++) {
      components.set("spml", me % 2 == 0 ? "tcp" : "shm");
      shmem.barrierAll();
      long onTcp =
          shmem.world().reduce(Reduction.SUM, components.transportTo(next).equals("tcp") ? 1 : 0);
      assertThat(onTcp).isIn(0L, (long) shmem.nPes());
    }
    say("agreed");
  }

  /**
   * PE 0 leaves from shm and PE 1 from tcp; the last two go on swapping, and reading their memory.
   */
  private void afterLeaving() throws InterruptedException {
    SymmetricLongs words = shmem.heap().longs(1);
    Team rest = shmem.world().splitStrided(2, 1, 2).orElse(null);
    words.local().put(0, 100 + me);
    shmem.barrierAll();
    if (me == 1) {
      awaitDeparture(0);
      components.set("spml", "tcp");
    } else if (rest != null) {
      awaitDeparture(1);
      for (String transport : List.of("tcp", "shm", "tcp")) {
        components.set("spml", transport);
        assertThat(List.of(components.transportTo(0), components.transportTo(1)))
            .containsExactly("shm", transport);
        assertThat(List.of(words.at(0).get(0), words.at(1).get(0))).containsExactly(100L, 101L);
        rest.barrier();
      }
      System.out.println("read");
    }
  }

  /** Takes the loopback interface of its namespace down under load, which leaves only shm. */
  private void breaks(String transport) throws Exception {
    Load load = new Load(shmem, 7);
    assertThat(components.transportTo(next)).isEqualTo(transport);
    Thread.sleep(1000);
    if (me == 0) {
      assertThat(
              new ProcessBuilder("ip", "link", "set", "lo", "down").inheritIO().start().waitFor())
          .isZero();
    }
    while (!components.transportTo(next).equals("shm")) {
      Thread.sleep(10);
    }
    load.finish();
    say("exact after the failover");
  }

  private void observed(Path recording) throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName pattern = new ObjectName("io.jshmem:type=Pe,pe=" + me + ",*");
    while (server.queryNames(pattern, null).isEmpty()) {
      Thread.sleep(10);
    }
    ObjectName counters = server.queryNames(pattern, null).iterator().next();
    Longs theirs = shmem.heap().longs(1).at(next);
    try (Recording events = new Recording()) {
      events.start();
      for (String change :
          List.of("monitor.count-mapped=false", "monitor.count-mapped=true", "spml=tcp")) {
        components.set(change.split("=", -1)[0], change.split("=", -1)[1]);
        shmem.barrierAll();
        if (server.getAttributes(counters, new String[] {"Atomics"}).isEmpty()) {
          say(server.getAttribute(counters, "Transport") + " absent");
          shmem.barrierAll();
          continue;
        }
        long before = (Long) server.getAttribute(counters, "Atomics");
        LongStream.range(0, 50).forEach(_ -> theirs.add(0, 1));
        say(
            server.getAttribute(counters, "Transport")
                + " "
                + ((Long) server.getAttribute(counters, "Atomics") - before));
        shmem.barrierAll();
      }
      keepPe0WaitingInABarrier();
      if (me == 0) {
        events.dump(recording);
      }
    }
  }

  /** A wait is timed only once it has stopped yielding, which on a busy machine takes long. */
  private void keepPe0WaitingInABarrier() {
    SymmetricLongs go = shmem.heap().longs(1);
    if (me == 0) {
      Thread waiter = Thread.currentThread();
      Thread.ofPlatform()
          .start(
              () -> {
                while (waiter.getState() != Thread.State.TIMED_WAITING) {
                  LockSupport.parkNanos(1_000_000);
                }
                LockSupport.parkNanos(500_000_000);
                go.at(1).put(0, 1);
              });
    } else {
      go.local().waitUntil(0, Compare.EQ, 1);
    }
    shmem.barrierAll();
  }

  private void awaitDeparture(int pe) throws InterruptedException {
    while (shmem.isAccessible(pe)) {
      Thread.sleep(10);
    }
  }

  private void say(String line) {
    if (me == 0) {
      System.out.println(line);
    }
  }
}
