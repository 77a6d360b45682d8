package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Messages;
import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** What a PE does besides the ledger, each on a thread of its own, and each checking itself. */
final class OtherTasks {
  private final Shmem shmem;
  private final int me;
  private final long life = ThreadLocalRandom.current().nextLong();
  private final long[] sent;
  private final Map<Long, Long> received = new HashMap<>();
  private final long[] inbox = new long[20_000];
  private final String[] transports = System.getProperty("transports").split(" ", -1);
  private Team team;
  private long names;

  OtherTasks(Shmem shmem) {
    this.shmem = shmem;
    this.me = shmem.myPe();
    this.sent = new long[shmem.nPes()];
  }

  void send(Random random) {
    int to = random.nextInt(shmem.nPes());
    long[] message = new long[3 + random.nextInt(random.nextInt(16) == 0 ? inbox.length - 3 : 10)];
    Arrays.fill(message, sent[to]);
    message[0] = life;
    shmem.messages().send(to, 0, message, 0, message.length);
    sent[to]++;
  }

  /** Between two incarnations no message is lost, doubled or torn. */
  void receive(Random random) {
    int length =
        (int) shmem.messages().receive(Messages.ANY_SOURCE, 0, inbox, 0, inbox.length).bytes()
            / Long.BYTES;
    assertThat(Arrays.stream(inbox, 1, length).distinct()).hasSize(1);
    assertThat(received.put(inbox[0], inbox[1])).isIn(null, inbox[1] - 1);
  }

  void meet(Random random) {
    if (team == null) {
      team = shmem.membership().livingTeam();
    }
    boolean isCurrent = false;
    try {
      int[] members =
          IntStream.range(0, team.size())
              .map(member -> team.translate(member, shmem.world()).orElseThrow())
              .toArray();
      assertThat(team.collectUneven(new int[] {me})).isEqualTo(members);
      Team half = team.splitStrided(0, 1, team.size()).orElseThrow();
      assertThat(half.reduce(Reduction.SUM, 1)).isEqualTo(half.size());
      half.destroy();
      isCurrent =
          team.reduce(Reduction.MAX, shmem.nPes() - shmem.membership().failed().size())
              == team.size();
    } finally {
      if (!isCurrent) {
        team.destroy();
        team = null;
      }
    }
  }

  void name(Random random) {
    String name = me + "/" + names++ % 4;
    shmem.heap().remove(name);
    SymmetricLongs array = shmem.heap().longs(name, 1 + random.nextInt(50_000));
    assertThat(array.at(random.nextInt(shmem.nPes())).swap(array.length() - 1, 1))
        .as("a new array")
        .isZero();
    LockSupport.parkNanos(random.nextInt(200_000_000));
  }

  void swap(Random random) {
    LockSupport.parkNanos(random.nextInt(900_000_000));
    try {
      shmem.components().set("spml", transports[random.nextInt(transports.length)]);
    } catch (PeerFailedException | NoMajorityException e) {
      throw e;
    } catch (ShmemException e) {
      assertThat(e.getMessage()).contains("nothing was changed");
      throw new PeerFailedException(me, e.getMessage());
    }
  }
}
