package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Longs;
import io.jshmem.PeerFailedException;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The ledger: a book of accounts on each PE under a named lock, and a tally on each PE of what each
 * other has added there. A lock's home moves and its book stays, so a book checks fencing tokens.
 */
@SuppressWarnings("LockNotBeforeTry") // The planted fault takes none.
final class Accounts {
  private static final int ACCOUNTS = 8;

  // A book has two pages for each PE, each with the balances and its writer's token. A transfer
  // fills a spare page of its PE and then points the head at it, so it is whole or absent.
  private static final int HEAD = 0;
  private static final int FIRST_PAGE = 1;
  private static final int PAGE = ACCOUNTS + 1;

  private final Shmem shmem;
  private final Member me;
  private final LockObserver observer;
  private final boolean locks;
  private final int pages;
  private final List<SymmetricLock> guards;
  private final List<SymmetricLongs> accounts;
  private final SymmetricLongs tallies;
  private final long[] lastTally;
  private final long[] inDoubt;

  Accounts(Shmem shmem, LockObserver observer, boolean locks) {
    this.shmem = shmem;
    this.me = Member.of(shmem);
    this.observer = observer;
    this.locks = locks;
    int pes = shmem.nPes();
    pages = 2 * pes;
    guards = IntStream.range(0, pes).mapToObj(book -> shmem.heap().lock("lock " + book)).toList();
    accounts =
        IntStream.range(0, pes)
            .mapToObj(book -> shmem.heap().longs("book " + book, FIRST_PAGE + pages * PAGE))
            .toList();
    tallies = shmem.heap().longs("tallies", pes);
    lastTally = new long[pes];
    inDoubt = new long[pes];
  }

  void transfer(Random random) {
    int number = random.nextInt(guards.size());
    SymmetricLock guard = guards.get(number);
    long mark = observer.mark(number, me);
    if (locks && !despiteOthers(() -> take(guard, random))) {
      return;
    }
    boolean isWritten = false;
    observer.enter(number, mark, locks && guard.lastHolderDied());
    try {
      // Long enough that most faults meet a holder, before or after it has drawn its token.
      LockSupport.parkNanos(random.nextInt(10_000_000));
      long token = 0;
      if (locks) {
        token = despiteOthers(guard::fencingToken);
        observer.show(number, token, me);
      }
      write(number, token, random);
      isWritten = true;
    } finally {
      observer.leave(number, mark);
      if (locks && isWritten) {
        despiteOthers(
            () -> {
              guard.unlock();
              return true;
            });
      } else if (locks) {
        guard.unlock();
      }
    }
  }

  /** Each addition shows the last, so one that is lost or doubled shows too. */
  void tally(Random random) {
    int pe = random.nextInt(shmem.nPes());
    if (shmem.isAccessible(pe)) {
      inDoubt[pe]++;
      long tally = tallies.at(pe).fetchAdd(shmem.myPe(), 1) + 1;
      if (lastTally[pe] > 0) {
        assertThat(tally)
            .as("the tally on PE %d", pe)
            .isBetween(lastTally[pe] + 1, lastTally[pe] + inDoubt[pe]);
      }
      lastTally[pe] = tally;
      inDoubt[pe] = 0;
    }
  }

  /** Makes a call on a named lock, which must not throw because another PE has failed. */
  private <T> T despiteOthers(Supplier<T> call) {
    try {
      return call.get();
    } catch (PeerFailedException e) {
      if (e.pe() != me.pe()) {
        throw new AssertionError("a named lock threw " + e, e);
      }
      throw e;
    }
  }

  private static boolean take(SymmetricLock guard, Random random) {
    try {
      return switch (random.nextInt(8)) {
        case 0 -> guard.tryLock();
        case 1, 2 -> guard.tryLock(random.nextInt(3), TimeUnit.MILLISECONDS);
        default -> {
          guard.lock();
          yield true;
        }
      };
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void write(int number, long token, Random random) {
    Longs book = accounts.get(number).at(number);
    long head = book.get(HEAD);
    long[] page = new long[PAGE];
    book.get(FIRST_PAGE + head % pages * PAGE, page, 0, PAGE);
    if (LongStream.of(page).limit(ACCOUNTS).sum() != 0 || page[ACCOUNTS] > token) {
      HistoryChecker.reportUnlessExpelled("book " + number + " is torn, or has a later token", me);
      return;
    }
    long amount = random.nextInt(1000);
    page[random.nextInt(ACCOUNTS)] -= amount;
    page[random.nextInt(ACCOUNTS)] += amount;
    page[ACCOUNTS] = token;
    LockSupport.parkNanos(random.nextInt(20_000_000));
    long transfer = head / pages + 1;
    long spare = 2L * me.pe() + (head % pages == 2L * me.pe() ? 1 : 0);
    book.put(FIRST_PAGE + spare * PAGE, page, 0, PAGE);
    shmem.quiet();
    // It fails only beside another holder, whom the observer has seen.
    if (book.compareSwap(HEAD, head, transfer * pages + spare) == head) {
      IO.println("transfer " + number + " " + transfer + " " + token);
    }
  }
}
