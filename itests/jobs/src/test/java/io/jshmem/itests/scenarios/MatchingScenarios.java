package io.jshmem.itests.scenarios;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.Team;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random sends and receives, held against a model of MPI's matching: taken in the order in which
 * they were posted, each receive gets the oldest message of some sender that fits and that no
 * earlier receive got. Which sender a wildcard picks is free, so the model is told that.
 */
public final class MatchingScenarios extends Scenarios {
  private static final int TAGS = 4;
  private static final int LARGEST = 40_000;

  private record Letter(int serial, int tag, int size) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Posted(int from, int tag, byte[] buffer, Request request) {}

  @Scenario
  void randomTrafficMatchesTheModel() {
    for (int seed = 0; seed < 6; seed++) {
      // Every other round starts with a window full of messages that nobody wants yet.
      round(seed, seed % 2 == 1);
      shmem.barrierAll();
    }
  }

  private void round(int seed, boolean clogged) {
    Team other = world.splitStrided(0, 1, pes).orElseThrow();
    List<Request> sends = new ArrayList<>();
    int senders = Math.min(pes, 3);
    int clog = clogged ? 40 : 0;
    for (int i = 0; me < senders && i < clog; i++) {
      sends.add(other.messages().startSend(0, 0, new byte[16_000], 0, 16_000));
    }
    SplittableRandom random = new SplittableRandom(seed);
    Iterator<Letter> unsent = (me < senders ? letters(seed, me) : List.<Letter>of()).iterator();
    if (me == 0) {
      List<List<Letter>> model =
          IntStream.range(0, senders).mapToObj(pe -> letters(seed, pe)).toList();
      while (model.stream().anyMatch(left -> !left.isEmpty())) {
        List<Posted> batch = new ArrayList<>();
        for (int i = random.nextInt(1, 12); i > 0; i--) {
          batch.add(
              post(
                  random.nextInt(3) == 0 ? ANY_SOURCE : random.nextInt(senders),
                  random.nextInt(3) == 0 ? ANY_TAG : random.nextInt(TAGS)));
          sendSome(unsent, random.nextInt(6), sends);
        }
        sendSome(unsent, random.nextInt(20) == 0 ? Integer.MAX_VALUE : 0, sends);
        batch.forEach(posted -> check(seed, posted, model, unsent.hasNext()));
      }
    }
    sendSome(unsent, Integer.MAX_VALUE, sends);
    for (int i = 0; me == 0 && i < clog * senders; i++) {
      other.messages().receive(ANY_SOURCE, 0, new byte[16_000], 0, 16_000);
    }
    Request.awaitAll(sends.toArray(Request[]::new));
    other.destroy();
  }

  private void check(int seed, Posted posted, List<List<Letter>> model, boolean ownAreUnsent) {
    // It must be satisfied if a message that fits has been sent or will be, and is cancelled
    // otherwise.
    boolean due =
        IntStream.range(ownAreUnsent ? 1 : 0, model.size())
            .anyMatch(pe -> oldest(posted, pe, model).isPresent());
    if (!due && posted.request.cancel()) {
      return;
    }
    Status status = posted.request.await();
    Letter expected = oldest(posted, status.source(), model).orElseThrow();
    model.get(status.source()).remove(expected);
    assertThat(List.of(status.tag(), (int) status.bytes()))
        .as("seed %d", seed)
        .containsExactly(expected.tag, expected.size);
    assertThat(Arrays.copyOf(posted.buffer, expected.size))
        .as("seed %d", seed)
        .isEqualTo(noise(expected.serial, expected.size));
  }

  private static Optional<Letter> oldest(Posted posted, int sender, List<List<Letter>> model) {
    return model.get(sender).stream()
        .filter(
            letter ->
                (posted.from == ANY_SOURCE || posted.from == sender)
                    && (posted.tag == ANY_TAG || posted.tag == letter.tag))
        .findFirst();
  }

  private Posted post(int from, int tag) {
    byte[] buffer = new byte[LARGEST];
    return new Posted(
        from, tag, buffer, shmem.messages().startReceive(from, tag, buffer, 0, LARGEST));
  }

  private void sendSome(Iterator<Letter> unsent, int most, List<Request> sends) {
    for (int i = 0; i < most && unsent.hasNext(); i++) {
      Letter letter = unsent.next();
      MemorySegment data = MemorySegment.ofArray(noise(letter.serial, letter.size));
      sends.add(
          letter.serial % 9 == 0
              ? shmem.messages().startSendSynchronous(0, letter.tag, data)
              : shmem.messages().startSend(0, letter.tag, data));
    }
  }

  private static List<Letter> letters(int seed, int sender) {
    SplittableRandom random = new SplittableRandom(1000L * seed + sender);
    int[] sizes = {8, 40, 300, 16_000, LARGEST};
    return IntStream.range(0, 200)
        .mapToObj(
            i ->
                new Letter(
                    1000 * sender + i, random.nextInt(TAGS), sizes[random.nextInt(sizes.length)]))
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
