package io.jshmem.p2p.envelope;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Request;
import io.jshmem.Status;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import io.jshmem.spi.MessageEngine;
import io.jshmem.testkit.Delivery;
import io.jshmem.testkit.InMemoryJob;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Three PEs with an engine each. One thread can play them all, as every wait advances the job. */
abstract class EngineFixture {
  /** The three ways in which a payload can travel. */
  enum Placement {
    SAME_JVM,
    SAME_HOST,
    NETWORK
  }

  static final int PES = 3;
  static final int EAGER = (int) MessageLimits.EAGER_BYTES;
  static final int LARGE = 300_000;
  static final Deadline NOW = Deadline.after(Duration.ZERO);

  /** So many of the largest eager messages use up a sender's credit. */
  static final int WINDOW_MESSAGES = 32;

  /**
   * The other PEs stay unused. They make the rings as small as they get, so that they wrap soon.
   */
  private static final int JOB_SIZE = 32;

  final Placement placement;
  final InMemoryJob job;
  final MessageEngine[] engines = new MessageEngine[PES];
  final Mailbox[] world;
  private final EnvelopeComponent sharedComponent = new EnvelopeComponent();

  EngineFixture(Placement placement) {
    this(placement, 1);
  }

  EngineFixture(Placement placement, long seed) {
    this.placement = placement;
    Delivery delivery = placement == Placement.NETWORK ? Delivery.DELAYED : Delivery.MAPPED;
    job = new InMemoryJob(JOB_SIZE, 2 << 20, delivery, seed);
    IntStream.range(0, PES).forEach(this::openEngine);
    world = team(0, 1, 2);
  }

  final void openEngine(int pe) {
    EnvelopeComponent component =
        placement == Placement.SAME_JVM ? sharedComponent : new EnvelopeComponent();
    engines[pe] = component.open(job.pe(pe));
    job.pe(pe).drive(engines[pe]);
  }

  /** Returns the mailboxes of a new team, by rank. */
  final Mailbox[] team(int... members) {
    return job.team(0, members).stream()
        .map(group -> engines[group.pe().job().pe()].mailbox(group))
        .toArray(Mailbox[]::new);
  }

  /** Sends eight bytes in the world team. */
  final void send(int from, int to, int tag, long value) {
    assertThat(world[from].send(to, tag, word(value), false)).isTrue();
  }

  final Request startSend(int from, int to, int tag, MemorySegment data) {
    return world[from].startSend(to, tag, data, false);
  }

  /** Receives eight bytes in the world team. */
  final long receive(int at, int from, int tag) {
    MemorySegment into = word(-1);
    assertThat(world[at].receive(from, tag, into, 1, Deadline.NEVER).bytes()).isEqualTo(Long.BYTES);
    return value(into);
  }

  /** Receives a message that {@link #noise} made with the tag as its seed. */
  final void receiveNoise(int at, int from, int tag, int bytes) {
    MemorySegment into = buffer(bytes);
    assertThat(world[at].receive(from, tag, into, 1, Deadline.NEVER))
        .isEqualTo(MessageStatus.of(from, tag, bytes));
    assertThat(into.mismatch(noise(tag, bytes))).as("the first wrong byte").isEqualTo(-1);
  }

  /** Lets the job come to rest, and then probes without waiting. */
  final Optional<Status> peek(int at, int from, int tag) {
    // The first probe makes a throttled sender offer what it holds.
    job.runUntilIdle();
    var _ = world[at].probe(from, tag, NOW);
    job.runUntilIdle();
    return world[at].probe(from, tag, NOW);
  }

  /** Gives a pair its rings. */
  final void connect(int from, int to) {
    send(from, to, 0, 0);
    receive(to, from, 0);
    job.runUntilIdle();
  }

  /** Uses up a sender's credit with messages of another team, and returns that team. */
  final Mailbox[] exhaustCredit(int from, int to) {
    Mailbox[] other = team(0, 1, 2);
    for (int i = 0; i < WINDOW_MESSAGES; i++) {
      other[from].startSend(to, 0, buffer(EAGER), false).await();
    }
    job.runUntilIdle();
    return other;
  }

  /** Returns whether a request is still pending once the job has come to rest. */
  final boolean staysPending(Request request) {
    job.runUntilIdle();
    return request.test().isEmpty();
  }

  static MemorySegment word(long value) {
    return MemorySegment.ofArray(new long[] {value});
  }

  static long value(MemorySegment word) {
    return word.get(JAVA_LONG_UNALIGNED, 0);
  }

  static MemorySegment buffer(int bytes) {
    return MemorySegment.ofArray(new byte[bytes]);
  }

  /** Returns bytes that depend on a seed and on their position. */
  static MemorySegment noise(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return MemorySegment.ofArray(bytes);
  }
}
