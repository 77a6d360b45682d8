package io.jshmem.itests.scenarios;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Heap;
import io.jshmem.Shmem;
import io.jshmem.Team;
import io.jshmem.WaitInterruptedException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/**
 * A suite of scenarios, and the program that runs suites on a PE. Many share one job, as starting
 * one is slow.
 */
public abstract class Scenarios {
  Shmem shmem;
  Heap heap;
  Team world;
  int me;
  int pes;
  int next;
  int previous;

  /** What one thread does, given its number. */
  interface Task {
    void run(int thread) throws Exception;
  }

  /** For the subclasses. */
  protected Scenarios() {}

  /** Arguments: the names of suites. */
  public static void main(String[] args) throws Throwable {
    try (Shmem shmem = Shmem.init()) {
      for (String name : args) {
        Scenarios suite =
            Class.forName(name).asSubclass(Scenarios.class).getConstructor().newInstance();
        suite.attach(shmem);
        for (Method scenario : of(suite.getClass(), shmem.nPes())) {
          suite.run(scenario);
        }
      }
    }
  }

  /** Returns a suite's scenarios for a job of this size. */
  public static List<Method> of(Class<?> suite, int pes) {
    return Arrays.stream(suite.getDeclaredMethods())
        .filter(
            method ->
                method.isAnnotationPresent(Scenario.class)
                    && method.getAnnotation(Scenario.class).pes() <= pes)
        .filter(method -> method.getName().matches(System.getProperty("scenarios", ".*")))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }

  /** Returns how PE 0's line starts once a scenario has passed on all. */
  public static String passed(Method scenario) {
    return "passed "
        + scenario.getDeclaringClass().getSimpleName()
        + "."
        + scenario.getName()
        + " in ";
  }

  private void attach(Shmem joined) {
    shmem = joined;
    heap = shmem.heap();
    world = shmem.world();
    me = shmem.myPe();
    pes = shmem.nPes();
    next = (me + 1) % pes;
    previous = (me + pes - 1) % pes;
  }

  private void run(Method scenario) throws Throwable {
    long start = System.nanoTime();
    try {
      scenario.invoke(this);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    shmem.barrierAll();
    assertThat(heap.available())
        .as("the free heap after %s", scenario.getName())
        .isEqualTo(heap.size());
    if (me == 0) {
      System.out.println(passed(scenario) + (System.nanoTime() - start) / 1_000_000 + " ms");
    }
  }

  /** Runs a task on platform and virtual threads by turns, and rethrows a failure. */
  static void inThreads(int count, Task task) {
    IntStream.range(0, count)
        .mapToObj(
            thread ->
                inThread(
                    thread % 2 == 1,
                    () -> {
                      task.run(thread);
                      return true;
                    }))
        .toList()
        .forEach(Running::result);
  }

  /** A thread, and what it will return. */
  record Running<T>(Thread thread, FutureTask<T> task) {
    T result() {
      try {
        return task.get();
      } catch (InterruptedException | ExecutionException e) {
        throw new AssertionError(e);
      }
    }

    /** Returns once the thread has been waiting for so long that it sleeps. */
    Running<T> asleep() {
      while (thread.getState() != Thread.State.TIMED_WAITING) {
        assertThat(task.isDone()).as("it is still waiting").isFalse();
        Thread.yield();
      }
      return this;
    }
  }

  static <T> Running<T> inThread(boolean virtual, Callable<T> body) {
    FutureTask<T> task = new FutureTask<>(body);
    return new Running<>(
        (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(task), task);
  }

  static MemorySegment longs(long... values) {
    return MemorySegment.ofArray(values);
  }

  /** Returns bytes that tell their seed and their position. */
  static byte[] noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  static void throwsOutOfBounds(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(IndexOutOfBoundsException.class);
  }

  static AbstractThrowableAssert<?, ?> throwsBadArgument(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(IllegalArgumentException.class);
  }

  static AbstractThrowableAssert<?, ?> throwsBadState(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(IllegalStateException.class);
  }

  /**
   * Asserts that a call which blocks on another thread ends at an interrupt, and keeps the flag.
   */
  static void endsAtInterrupt(ThrowingCallable call) {
    Running<Boolean> waiter =
        inThread(
            false,
            () -> {
              assertThatThrownBy(call).isInstanceOf(WaitInterruptedException.class);
              return Thread.currentThread().isInterrupted();
            });
    waiter.asleep().thread().interrupt();
    assertThat(waiter.result()).isTrue();
  }
}
