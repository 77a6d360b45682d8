package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.spi.Mailbox;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Random traffic to PE 0, compared with a model of MPI's rules: in the order of posting, each
 * receive gets its sender's oldest message that fits and that no earlier receive got. A wildcard
 * may pick any sender, so the model is told which.
 */
final class MatchingModelTest {
  @ParameterizedTest
  @EnumSource
  void randomTrafficMatchesTheModel(EngineFixture.Placement placement) {
    IntStream.range(0, 5).forEach(seed -> new Traffic(placement, seed).run(false));
  }

  @ParameterizedTest
  @EnumSource
  void soDoesTrafficFromSendersThatAreOutOfCredit(EngineFixture.Placement placement) {
    IntStream.range(0, 10).forEach(seed -> new Traffic(placement, seed).run(true));
  }

  private static final class Traffic extends EngineFixture {
    private static final int TAGS = 3;
    private static final int[] SIZES = {0, 8, 8, 40, 300, 300, 16_000, 20_000};

    private record Sent(int from, int tag, MemorySegment data, Request request) {
      boolean fits(int source, int wanted) {
        return (source == ANY_SOURCE || source == from) && (wanted == ANY_TAG || wanted == tag);
      }
    }

    private record Posted(int from, int tag, MemorySegment buffer, Request request) {}

    private final String name;
    private final SplittableRandom random;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Posted> posted = new ArrayList<>();

    Traffic(Placement placement, int seed) {
      super(placement, seed);
      name = "seed " + seed;
      random = new SplittableRandom(seed);
    }

    void run(boolean throttled) {
      List<Runnable> releases = new ArrayList<>();
      for (int pe = 0; throttled && pe < PES; pe++) {
        Mailbox clogged = exhaustCredit(pe, 0)[0];
        releases.add(clogged::close);
      }
      for (int step = 0; step < 400; step++) {
        int choice = random.nextInt(100);
        if (choice < 35) {
          sendOne();
        } else if (choice < 65) {
          post(anySource(), anyTag());
        } else if (choice < 70 && !sent.isEmpty()) {
          cancelRecent(sent, Sent::request);
        } else if (choice < 75 && !posted.isEmpty()) {
          cancelRecent(posted, Posted::request);
        } else if (choice < 78) {
          checkProbe(anySource(), anyTag());
        } else if (choice == 78 && !releases.isEmpty()) {
          releases.removeLast().run();
        } else {
          job.step();
        }
      }
      unmatched().forEach(message -> post(message.from, message.tag));
      assertThat(unmatched()).as(name).isEmpty();
      assertThat(sent).as(name).allMatch(message -> message.request.test().isPresent());
    }

    private void sendOne() {
      int from = random.nextInt(PES);
      int tag = random.nextInt(TAGS);
      MemorySegment data = noise(random.nextLong(), SIZES[random.nextInt(SIZES.length)]);
      sent.add(
          new Sent(from, tag, data, world[from].startSend(0, tag, data, random.nextInt(8) == 0)));
    }

    private void post(int from, int tag) {
      MemorySegment buffer = buffer(20_000);
      posted.add(new Posted(from, tag, buffer, world[0].startReceive(from, tag, buffer, 1)));
    }

    private <T> void cancelRecent(List<T> all, Function<T, Request> request) {
      int index = all.size() - 1 - random.nextInt(Math.min(all.size(), 8));
      if (request.apply(all.get(index)).cancel()) {
        all.remove(index);
      }
    }

    private void checkProbe(int from, int tag) {
      List<Sent> left = unmatched();
      Optional<Status> seen = peek(0, from, tag);
      int source = seen.map(Status::source).orElse(from);
      assertThat(seen).as(name).isEqualTo(oldest(left, source, tag).map(Traffic::status));
    }

    /** Lets the job come to rest, checks every receive, and returns the messages that are left. */
    private List<Sent> unmatched() {
      job.runUntilIdle();
      List<Sent> left = new ArrayList<>(sent);
      for (Posted receive : posted) {
        Optional<Status> status = receive.request.test();
        Optional<Sent> expected =
            oldest(left, status.map(Status::source).orElse(receive.from), receive.tag);
        assertThat(status).as(name).isEqualTo(expected.map(Traffic::status));
        expected.ifPresent(
            message -> {
              left.remove(message);
              MemorySegment received = receive.buffer.asSlice(0, message.data.byteSize());
              assertThat(received.mismatch(message.data)).as(name).isEqualTo(-1);
            });
      }
      return left;
    }

    private static Optional<Sent> oldest(List<Sent> messages, int from, int tag) {
      return messages.stream().filter(message -> message.fits(from, tag)).findFirst();
    }

    private static Status status(Sent message) {
      return MessageStatus.of(message.from, message.tag, message.data.byteSize());
    }

    private int anySource() {
      return random.nextInt(3) == 0 ? ANY_SOURCE : random.nextInt(PES);
    }

    private int anyTag() {
      return random.nextInt(3) == 0 ? ANY_TAG : random.nextInt(TAGS);
    }
  }
}
