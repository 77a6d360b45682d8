package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.Rendezvous;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Exchanges cards through a {@link Board}. While it waits, a PE pins up its whole state again and
 * again, so nothing is lost when clusters merge or a member goes away. Once it has joined, a {@link
 * NoticePoster} has the board.
 */
final class BoardRendezvous implements Rendezvous {
  /**
   * How long a PE that gives up stays, so that the others end with the cause and not a time-out.
   */
  private static final Duration LINGER = Duration.ofSeconds(5);

  private static final long SHORTEST_PAUSE_NANOS = 20_000_000;
  private static final long LONGEST_PAUSE_NANOS = 500_000_000;

  private final Job job;
  private final Board board;
  private final Seal seal;
  private final RollCall roll;
  private final NoticePoster poster;
  private final String nonce = UUID.randomUUID().toString();
  private final String key;
  private final Thread keeper =
      Thread.ofPlatform().daemon().name("jshmem-rendezvous").unstarted(this::keepPosted);
  private List<Map<String, String>> cards = List.of();
  private long beat;
  private int round;
  private String run = "";
  private String farewell = "";
  private volatile Optional<String> awaited = Optional.empty();
  private volatile boolean over;

  BoardRendezvous(Job job, Board board) {
    this.job = job;
    this.board = board;
    this.seal = new Seal(job);
    this.roll = new RollCall(job, seal);
    this.key = RollCall.key(job.pe(), nonce);
    this.poster = new NoticePoster(job, board, seal);
  }

  @Override
  public synchronized List<Map<String, String>> exchange(Map<String, String> card) {
    if (!keeper.isAlive()) {
      keeper.start();
    }

    cards = round++ == 0 ? List.of(card) : List.of(cards.getLast(), card);
    try {
      return awaitCards();
    } catch (StartupException e) {
      // Before the first cards are in, the others can wait for this PE to come again.
      if (round > 1 || !Thread.currentThread().isInterrupted()) {
        farewell = String.valueOf(e.getMessage());
      }
      throw e;
    } finally {
      awaited = Optional.empty();
    }
  }

  @Override
  public Optional<String> awaited() {
    return awaited;
  }

  @Override
  public boolean isAlive(int pe) {
    return true;
  }

  @Override
  public boolean seesDeaths() {
    return false;
  }

  @Override
  public Optional<InetAddress> networkAddress() {
    return board.networkAddress();
  }

  @Override
  public void announce(Map<String, String> next) {
    poster.announce(next);
  }

  @Override
  public List<Map<String, String>> notices() {
    return roll.notices();
  }

  @Override
  public void joined() {
    stopKeeper();
    try (board) {
      // Only a founder knows that nobody needs the board. Another PE may be rejoining too.
      if (round > 0) {
        board.clear();
      } else {
        board.remove(key);
      }
    }
    poster.start();
  }

  @Override
  public void close() {
    if (over) {
      poster.close();
      return;
    }
    stopKeeper();
    try (board) {
      if (round == 0) {
        board.remove(key); // Nobody waits for a card of this PE.
        return;
      }
      if (farewell.isEmpty()) {
        farewell = "PE " + job.pe() + " gave up while the job was starting";
      }
      long start = System.nanoTime();
      while (!Thread.currentThread().isInterrupted()
          && System.nanoTime() - start < LINGER.toNanos()
          && roll.isAnybodyLeft(post())) {
        pause(start);
      }
      board.remove(key);
    }
  }

  /**
   * Posts between exchanges and after the last, as the board may yet lose a card that another PE
   * awaits. For a PE that rejoins, it keeps the notices fresh.
   */
  private void keepPosted() {
    while (!over) {
      LockSupport.parkNanos(LONGEST_PAUSE_NANOS);
      synchronized (this) {
        if (!over) {
          post();
        }
      }
    }
  }

  private void stopKeeper() {
    over = true;
    LockSupport.unpark(keeper);
    while (keeper.isAlive()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  private List<Map<String, String>> awaitCards() {
    long start = System.nanoTime();
    while (true) {
      boolean posted = post().containsKey(key);
      if (roll.fault().isPresent()) {
        throw new StartupException(roll.fault().get());
      }
      if (round == 1 && !roll.notices().isEmpty()) {
        round = 0;
        return List.of();
      }
      List<Integer> late = pes(pe -> cardOf(pe).isEmpty());
      if (posted && late.isEmpty() && roll.run().equals(run)) {
        return IntStream.range(0, job.size()).mapToObj(pe -> cardOf(pe).orElseThrow()).toList();
      }
      requireHope(late, start);
      // Until the first cards are in, a PE that is started again may take its old place.
      if (round == 1) {
        run = roll.run();
      } else if (!roll.run().equals(run)) {
        throw new StartupException(
            "PEs "
                + pes(pe -> roll.of(pe).filter(posting -> !posting.run().equals(run)).isPresent())
                + " were started a second time while the job was starting");
      }
      pause(start);
    }
  }

  private Map<String, String> post() {
    Posting own = new Posting(job.pe(), job.size(), nonce, ++beat, run, round, cards, farewell);
    Map<String, String> texts = board.swap(key, seal.close(key, own.encode()));
    roll.read(own, texts);
    return texts;
  }

  private Optional<Map<String, String>> cardOf(int pe) {
    return roll.of(pe).flatMap(posting -> posting.card(run, round));
  }

  private void requireHope(List<Integer> late, long start) {
    for (int pe : late) {
      String cause = roll.of(pe).map(Posting::farewell).orElse("");
      if (!cause.isEmpty()) {
        throw new StartupException(cause);
      }
      // A death can let a PE go on before all have its last card, which is then gone.
      if (roll.hasNotice(pe)) {
        throw new StartupException(
            "the job has started without PE " + job.pe() + ", which can now rejoin it");
      }
    }
    List<Integer> absent = pes(pe -> roll.of(pe).isEmpty());
    List<Integer> missing = absent.isEmpty() ? late : absent;
    awaited =
        Optional.of(
            "PEs "
                + missing
                + " to join the job '"
                + job.name()
                + (board.isInReach() ? "'" : "'; no Hazelcast member answers yet"));
    boolean interrupted = Thread.currentThread().isInterrupted();
    if (interrupted || System.nanoTime() - start > job.joinTimeout().toNanos()) {
      throw new StartupException(
          interrupted
              ? "PE " + job.pe() + " was interrupted while waiting for PEs " + missing + " to join"
              : timeOut(missing));
    }
  }

  private String timeOut(List<Integer> missing) {
    return "PEs "
        + missing
        + " of the job '"
        + job.name()
        + "' did not join within "
        + job.joinTimeout().toMillis()
        + " ms; "
        + (roll.strangers().isEmpty()
            ? board.trouble().map(trouble -> trouble + "; ").orElse("")
                + "start all "
                + job.size()
                + " with the same job.name and bootstrap.hazelcast.members, or raise job.join-timeout"
            : "PEs " + roll.strangers() + " have another job.secret than PE " + job.pe());
  }

  private List<Integer> pes(IntPredicate wanted) {
    return IntStream.range(0, job.size()).filter(wanted).boxed().toList();
  }

  /** Longer in a larger job, where each look costs more and more PEs take one. */
  private void pause(long start) {
    LockSupport.parkNanos(
        Math.clamp((System.nanoTime() - start) / 64, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS)
            + job.size() * 1_000_000L);
  }
}
