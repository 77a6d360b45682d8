package io.jshmem.itests.chaos;

import io.jshmem.Membership;
import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.Shmem;
import io.jshmem.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * The program of a PE under chaos. It joins, and again whenever it is declared dead, and tells the
 * driver what it has done, until its input ends.
 */
public final class ChaosProgram {
  private ChaosProgram() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    LockObserver observer = new LockObserver(Path.of(System.getProperty("observer")));
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          IO.println("wrong " + thread.getName() + ": " + failure.toString().replace('\n', ' '));
        });
    Thread.ofPlatform()
        .start(
            () -> {
              while (IO.readln() != null) {
                IO.println("usage " + Usage.now().text());
              }
              Runtime.getRuntime().halt(0);
            });
    while (true) {
      try (Shmem shmem = Shmem.init()) {
        IO.println("joined " + Member.of(shmem).encode());
        work(shmem, observer);
      } catch (StartupException | PeerFailedException e) {
        System.err.println("starts again after " + e);
      }
    }
  }

  /** A PE that only lacks a majority keeps its place in the job. */
  private static Accounts openAccounts(Shmem shmem, LockObserver observer)
      throws InterruptedException {
    while (true) {
      try {
        return new Accounts(shmem, observer, !"no-lock".equals(System.getProperty("planted")));
      } catch (NoMajorityException _) {
        Thread.sleep(20);
      }
    }
  }

  private static void work(Shmem shmem, LockObserver observer) throws InterruptedException {
    int me = shmem.myPe();
    Membership membership = shmem.membership();
    Accounts accounts = openAccounts(shmem, observer);
    OtherTasks others = new OtherTasks(shmem);
    Map<String, Consumer<Random>> tasks =
        Map.of(
            "transfer",
            accounts::transfer,
            "tally",
            accounts::tally,
            "send",
            others::send,
            "receive",
            others::receive,
            "meet",
            others::meet,
            "name",
            others::name,
            "swap",
            others::swap,
            "replicate",
            new ReplicatedTask(shmem)::call);
    Set<String> done = ConcurrentHashMap.newKeySet();
    List<Thread> threads = new ArrayList<>();
    tasks.forEach(
        (name, task) ->
            threads.add(
                Thread.ofPlatform()
                    .name(name)
                    .start(
                        () -> {
                          Random random = new Random(31L * name.hashCode() + me);
                          while (!membership.failed().contains(me)) {
                            try {
                              task.accept(random);
                              done.add(name);
                            } catch (RuntimeException e) {
                              if (!(e instanceof PeerFailedException)
                                  && !(e instanceof NoMajorityException)
                                  && !membership.failed().contains(me)) {
                                throw e;
                              }
                            }
                            LockSupport.parkNanos(
                                random.nextInt(name.equals("receive") ? 1 : 20_000_000));
                          }
                        })));
    while (!membership.failed().contains(me)) {
      SortedSet<Integer> failed = membership.failed();
      done.clear();
      while (done.size() < tasks.size()
          && failed.equals(membership.failed())
          && !failed.contains(me)) {
        Thread.sleep(20);
      }
      if (done.size() == tasks.size()) {
        IO.println("round " + failed);
      }
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
