package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Longs;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The ledger: a book of accounts at the home of each lock, and a tally on each PE of what each
 * other has added there.
 */
@SuppressWarnings("LockNotBeforeTry") // The planted fault takes none.
final class Books {
  private static final int ACCOUNTS = 8;

  // A book has two pages. A transfer fills the spare one and then counts itself, so it is whole or
  // absent.
  private static final int TRANSFERS = 0;
  private static final int OPEN = 1;
  private static final int PAGES = 2;

  private final Shmem shmem;
  private final boolean locks;
  private final List<SymmetricLock> guards;
  private final List<SymmetricLongs> books;
  private final SymmetricLongs tallies;
  private final long[] lastTally;
  private final long[] inDoubt;

  Books(Shmem shmem, boolean locks) {
    this.shmem = shmem;
    this.locks = locks;
    int pes = shmem.nPes();
    guards = IntStream.range(0, pes).mapToObj(book -> shmem.heap().lock("lock " + book)).toList();
    books =
        IntStream.range(0, pes)
            .mapToObj(book -> shmem.heap().longs("book " + book, PAGES + 2 * ACCOUNTS))
            .toList();
    tallies = shmem.heap().longs("tallies", pes);
    lastTally = new long[pes];
    inDoubt = new long[pes];
  }

  void transfer(Random random) {
    int number = random.nextInt(guards.size());
    SymmetricLock guard = guards.get(number);
    Longs book = books.get(number).at(guard.home());
    if (!locks) {
      IO.println("transfer " + number + " " + write(book, random) + " 0");
      return;
    }
    if (!take(guard, random)) {
      return;
    }
    try {
      long token = guard.fencingToken();
      assertThat(book.swap(OPEN, 1) == 0 || guard.lastHolderDied())
          .as("alone at book %d", number)
          .isTrue();
      long transfer = write(book, random);
      book.swap(OPEN, 0);
      IO.println("transfer " + number + " " + transfer + " " + token);
    } finally {
      guard.unlock();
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

  private static boolean take(SymmetricLock guard, Random random) {
    try {
      if (random.nextInt(4) == 0) {
        return guard.tryLock(random.nextInt(3), TimeUnit.MILLISECONDS);
      }
      guard.lock();
      return true;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private long write(Longs book, Random random) {
    long last = book.get(TRANSFERS);
    long[] balances = new long[ACCOUNTS];
    book.get(PAGES + last % 2 * ACCOUNTS, balances, 0, ACCOUNTS);
    assertThat(LongStream.of(balances).sum()).as("the sum of the balances").isZero();
    long amount = random.nextInt(1000);
    balances[random.nextInt(ACCOUNTS)] -= amount;
    balances[random.nextInt(ACCOUNTS)] += amount;
    // Long enough that most faults meet a holder, and many a waiter.
    LockSupport.parkNanos(random.nextInt(30_000_000));
    book.put(PAGES + (last + 1) % 2 * ACCOUNTS, balances, 0, ACCOUNTS);
    shmem.fence();
    book.put(TRANSFERS, last + 1);
    shmem.quiet();
    return last + 1;
  }
}
