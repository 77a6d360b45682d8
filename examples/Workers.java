import io.jshmem.Messages;
import io.jshmem.Shmem;
import java.util.BitSet;
import java.util.stream.LongStream;

/**
 * PE 0 hands out ranges of numbers, and the others count their primes: jshmem run -n 4 Workers.java
 * [LIMIT]
 */
public final class Workers {
  private static final int MANAGER = 0;
  private static final int TASK = 1;
  private static final int RESULT = 2;
  private static final int STOP = 3;
  private static final int RANGE = 10_000;

  private Workers() {}

  public static void main(String[] args) {
    int limit = args.length > 0 ? Integer.parseInt(args[0]) : 2_000_000;
    try (Shmem shmem = Shmem.init()) {
      if (shmem.myPe() != MANAGER) {
        work(shmem.messages());
        return;
      }
      long primes =
          shmem.nPes() == 1
              ? countPrimes(0, limit)
              : manage(shmem.messages(), shmem.nPes() - 1, limit);
      if (primes != sieve(limit)) {
        throw new AssertionError(
            "the workers found " + primes + " primes, and a sieve " + sieve(limit));
      }
      System.out.println("workers ok: " + primes + " primes below " + limit);
    }
  }

  /** Each result is also a request for more, and a worker's first is zero. */
  private static long manage(Messages messages, int workers, int limit) {
    long primes = 0;
    long[] result = new long[1];
    for (long next = 0, busy = workers; busy > 0; next += RANGE) {
      int worker = messages.receive(Messages.ANY_SOURCE, RESULT, result, 0, 1).source();
      primes += result[0];
      messages.send(
          worker,
          next < limit ? TASK : STOP,
          new long[] {next, Math.min(next + RANGE, limit)},
          0,
          2);
      busy -= next < limit ? 0 : 1;
    }
    return primes;
  }

  private static void work(Messages messages) {
    long[] range = {0, 0};
    do {
      messages.send(MANAGER, RESULT, new long[] {countPrimes(range[0], range[1])}, 0, 1);
    } while (messages.receive(MANAGER, Messages.ANY_TAG, range, 0, 2).tag() == TASK);
  }

  private static long countPrimes(long from, long to) {
    return LongStream.range(Math.max(2, from), to).filter(Workers::isPrime).count();
  }

  private static boolean isPrime(long number) {
    long divisor = 2;
    while (divisor * divisor <= number && number % divisor != 0) {
      divisor++;
    }
    return divisor * divisor > number;
  }

  private static long sieve(int limit) {
    BitSet primes = new BitSet();
    primes.set(2, Math.max(2, limit));
    for (int prime = 2; prime > 0; prime = primes.nextSetBit(prime + 1)) {
      for (long multiple = (long) prime * prime; multiple < limit; multiple += prime) {
        primes.clear((int) multiple);
      }
    }
    return primes.cardinality();
  }
}
