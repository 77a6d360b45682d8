package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Compare;
import io.jshmem.Longs;
import io.jshmem.MembershipListener;
import io.jshmem.Messages;
import io.jshmem.PeBody;
import io.jshmem.PeerFailedException;
import io.jshmem.Reduction;
import io.jshmem.Request;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the survivors see of a failure. The PEs are threads, and one that throws has failed. */
@SuppressWarnings("LockNotBeforeTry") // Some are left held on purpose.
final class SurvivalIT {
  private static final class Death extends RuntimeException {}

  @ParameterizedTest
  @ValueSource(strings = {"spml=shm", "spml=tcp"})
  void everyCallThatNeedsTheDeadPeThrowsAndTheRestGoesOn(String parameters) {
    outlive(
        3,
        parameters,
        shmem -> {
          SymmetricLongs words = shmem.heap().longs(2);
          Optional<Team> survivors = shmem.world().splitStrided(0, 1, 2);
          Messages messages = shmem.messages();
          words.at(2).get(0);
          if (shmem.myPe() == 2) {
            messages.send(0, 1, new long[] {5}, 0, 1);
            words.local().waitUntil(1, Compare.EQ, 2);
            throw new Death();
          }
          CompletableFuture<Integer> heard = new CompletableFuture<>();
          shmem
              .membership()
              .addListener(
                  new MembershipListener() {
                    @Override
                    public void onFailure(int pe) {
                      heard.complete(pe);
                    }
                  });
          List<Integer> overheard = new CopyOnWriteArrayList<>();
          MembershipListener removed =
              new MembershipListener() {
                @Override
                public void onFailure(int pe) {
                  overheard.add(pe);
                }
              };
          shmem.membership().addListener(removed);
          shmem.membership().removeListener(removed);
          Request receive = messages.startReceive(2, 0, MemorySegment.NULL);
          Request send = messages.startSendSynchronous(2, 0, MemorySegment.NULL);
          Team team = survivors.orElseThrow();
          team.barrier();
          if (shmem.myPe() == 0) {
            words.at(2).put(1, 2);
          }
          for (ThrowingCallable call :
              List.<ThrowingCallable>of(
                  shmem::barrierAll,
                  receive::await,
                  send::await,
                  () -> words.at(2).get(0),
                  () -> words.at(2).put(0, 1),
                  () -> words.at(2).fetchAdd(0, 1),
                  () -> messages.send(2, 0, MemorySegment.NULL),
                  () -> messages.probe(2, 0),
                  () -> shmem.world().reduce(Reduction.SUM, 1),
                  () -> shmem.heap().longs(1))) {
            assertThatExceptionOfType(PeerFailedException.class)
                .isThrownBy(call)
                .extracting(PeerFailedException::pe)
                .isEqualTo(2);
          }
          assertThat(heard.get()).isEqualTo(2);
          assertThat(shmem.membership().failed()).containsExactly(2);
          assertThat(shmem.isAccessible(2)).isFalse();

          if (shmem.myPe() == 0) {
            assertThat(messages.receive(2, 1, new long[1], 0, 1).bytes())
                .as("what it had sent")
                .isEqualTo(8);
          }
          words.at(1 - shmem.myPe()).fetchAdd(0, 3);
          shmem.heap().longs("made later", 1).at(1).fetchAdd(0, 1);
          team.barrier();
          assertThat(team.reduce(Reduction.SUM, words.local().get(0))).isEqualTo(6);
          assertThat(shmem.heap().longs("made later", 1).at(1).get(0)).isEqualTo(2);
          assertThat(overheard).isEmpty();
        });
  }

  /** Two PEs stop while threads of theirs are anywhere in the lock's steps. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "lock=queue",
        "lock=ticket",
        "lock=queue atomic=basic",
        "lock=ticket atomic=basic spml=tcp"
      })
  void theLockPassesOnWheneverAHolderOrAWaiterFails(String parameters) {
    for (int seed = 0; seed < (Command.THOROUGH ? 50 : 3); seed++) {
      int rounds = 1 + new Random(seed).nextInt(30);
      AtomicLong lastToken = new AtomicLong();
      outlive(
          4,
          parameters,
          shmem -> {
            SymmetricLock lock = shmem.heap().lock();
            Longs inside = shmem.heap().longs(1).at(lock.home());
            Runnable use =
                () -> {
                  lock.lock();
                  assertThat(inside.swap(0, 1) == 0 || lock.lastHolderDied())
                      .as("alone inside")
                      .isTrue();
                  assertThat(lastToken.getAndSet(lock.fencingToken()))
                      .isLessThan(lock.fencingToken());
                  inside.swap(0, 0);
                  lock.unlock();
                };
            if (shmem.myPe() >= 2) {
              CompletableFuture<?> _ =
                  CompletableFuture.runAsync(
                      () -> Stream.generate(() -> use).forEach(Runnable::run),
                      Thread.ofPlatform()::start);
              IntStream.range(0, rounds).forEach(_ -> LockSupport.parkNanos(500_000));
              throw new Death();
            }
            while (shmem.membership().failed().size() < 2) {
              use.run();
            }
            IntStream.range(0, 50).forEach(_ -> use.run());
          });
    }
  }

  @Test
  void onlyTheNextHolderIsToldThatTheLastHasDied() {
    outlive(
        2,
        "lock=queue",
        shmem -> {
          SymmetricLock lock = shmem.heap().lock();
          SymmetricLock homeless = shmem.heap().lock();
          SymmetricLongs held = shmem.heap().longs(1);
          if (shmem.myPe() == 1) {
            lock.lock();
            held.at(0).put(0, 1);
            throw new Death();
          }
          held.local().waitUntil(0, Compare.EQ, 1);
          for (boolean died : List.of(true, false)) {
            lock.lock();
            assertThat(lock.lastHolderDied()).isEqualTo(died);
            lock.unlock();
          }
          assertThatThrownBy(homeless::lock)
              .isInstanceOf(PeerFailedException.class)
              .hasMessageContaining("is the home");
        });
  }

  /**
   * The home stops while threads of all PEs are anywhere in the lock's steps, and so does the next.
   */
  @ParameterizedTest
  @ValueSource(strings = {"lock=queue", "lock=ticket", "lock=queue atomic=basic spml=tcp"})
  void aNamedLockOutlivesOneHomeAfterAnother(String parameters) {
    AtomicInteger inside = new AtomicInteger(-1);
    AtomicInteger holds = new AtomicInteger();
    AtomicInteger deaths = new AtomicInteger();
    AtomicLong lastToken = new AtomicLong();
    Set<Integer> dying = ConcurrentHashMap.newKeySet();
    outlive(
        4,
        parameters,
        shmem -> {
          int me = shmem.myPe();
          SymmetricLock lock = shmem.heap().lock("moving");
          shmem.barrierAll();
          while (holds.get() < 300 || shmem.membership().failed().size() < 2) {
            lock.lock();
            int before = inside.getAndSet(me);
            assertThat(before < 0 || (dying.contains(before) && lock.lastHolderDied())).isTrue();
            assertThat(lastToken.getAndSet(lock.fencingToken())).isLessThan(lock.fencingToken());
            boolean dies =
                holds.incrementAndGet() > 100 * (deaths.get() + 1)
                    && deaths.get() < 2
                    && lock.home() == me;
            // The first home dies as the holder, and the second after it has released.
            boolean keepsLock = dies && dying.add(me) && deaths.incrementAndGet() == 1;
            if (!keepsLock) {
              inside.set(-1);
              lock.unlock();
            }
            if (dies) {
              throw new Death();
            }
          }
          assertThat(lock.tryLock(1, TimeUnit.MINUTES)).isTrue();
          lock.unlock();
        });
    assertThat(dying).hasSize(2);
  }

  @Test
  void anUnlockThatThrowsLeavesNoFailureForTheNextQuiet() {
    outlive(
        2,
        "spml=tcp",
        shmem -> {
          SymmetricLock lock =
              Stream.generate(shmem.heap()::lock)
                  .filter(made -> made.home() == 1)
                  .findFirst()
                  .orElseThrow();
          SymmetricLongs word = shmem.heap().longs(1);
          if (shmem.myPe() == 1) {
            word.local().waitUntil(0, Compare.EQ, 1);
            throw new Death();
          }
          lock.lock();
          word.at(1).put(0, 1);
          Command.await(() -> !shmem.isAccessible(1));
          assertThatThrownBy(lock::unlock).isInstanceOf(PeerFailedException.class);
          shmem.quiet();
        });
  }

  /** PE 0 leads all three kinds of change, and stops in the middle of any. */
  @Test
  void survivorsAgreeOnAllocationsNamesAndTransports() {
    for (int seed = 0; seed < (Command.THOROUGH ? 100 : 5); seed++) {
      long lifetime = new Random(seed).nextInt(50, 300);
      outlive(
          4,
          "spml=shm",
          shmem -> {
            AtomicInteger allocations = new AtomicInteger();
            List<CompletableFuture<Void>> work =
                Stream.<IntConsumer>of(
                        _ -> {
                          shmem.heap().longs(1);
                          allocations.incrementAndGet();
                        },
                        round -> {
                          shmem.heap().longs(shmem.myPe() + " " + round, 40_000);
                          shmem.heap().remove(shmem.myPe() + " " + (round - 2));
                        },
                        round -> shmem.components().set("spml", round % 2 == 0 ? "tcp" : "shm"))
                    .map(
                        step ->
                            CompletableFuture.runAsync(
                                () -> untilFailure(shmem, step), Thread.ofPlatform()::start))
                    .toList();
            if (shmem.myPe() == 0) {
              Thread.sleep(lifetime);
              throw new Death();
            }
            work.forEach(CompletableFuture::join);
            Team living = shmem.membership().livingTeam();
            assertThat(living.size()).isEqualTo(3);
            for (Object state :
                List.of(
                    allocations.get(),
                    shmem.heap().available(),
                    shmem.heap().names(),
                    shmem.components().selected("spml"))) {
              assertThat(living.reduce(Reduction.MIN, state.hashCode()))
                  .as("%s", state)
                  .isEqualTo(living.reduce(Reduction.MAX, state.hashCode()));
            }
          });
    }
  }

  @Test
  void theLivingAgreeOnTheirTeamThoughItsChairFailsMeanwhile() {
    Set<String> teams = ConcurrentHashMap.newKeySet();
    outlive(
        5,
        "spml=shm",
        shmem -> {
          if (shmem.myPe() < 2) {
            Thread.sleep(100 + 150L * shmem.myPe());
            throw new Death();
          }
          teams.add(
              Arrays.toString(
                  shmem.membership().livingTeam().collectUneven(new int[] {shmem.myPe()})));
        });
    assertThat(teams).containsExactly("[2, 3, 4]");
  }

  private static void untilFailure(Shmem shmem, IntConsumer step) {
    for (int round = 0; shmem.membership().failed().isEmpty() || round == 0; round++) {
      try {
        step.accept(round);
      } catch (ShmemException e) {
        assertThat(
                e instanceof PeerFailedException
                    || e.getMessage().startsWith("nothing was changed"))
            .as("%s", e)
            .isTrue();
      }
    }
  }

  /** Runs a job in which nothing but a {@link Death} may be thrown. */
  private static void outlive(int pes, String parameters, PeBody body) {
    Map<String, String> all = new HashMap<>(Map.of("job.on-failure", "continue"));
    Stream.of(parameters.split(" ", -1))
        .map(pair -> pair.split("=", -1))
        .forEach(pair -> all.put(pair[0], pair[1]));
    Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    assertThatThrownBy(
            () ->
                Shmem.runThreads(
                    pes,
                    all,
                    shmem -> {
                      try {
                        body.run(shmem);
                      } catch (Exception | Error e) {
                        faults.add(e);
                        throw e;
                      }
                    }))
        .isInstanceOf(Death.class);
    assertThat(faults).allMatch(Death.class::isInstance);
  }
}
