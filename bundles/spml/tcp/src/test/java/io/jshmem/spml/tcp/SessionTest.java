package io.jshmem.spml.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.spi.AtomicOperation;
import io.jshmem.spi.support.ProgressLock;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Both sides of a session with no socket between them, on good bytes and on damaged ones. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@SuppressWarnings("EnumOrdinal") // As on the wire.
final class SessionTest {
  private static final int REGION_BYTES = 4096;
  private static final int GUARD_BYTES = 64;

  /** The session's state lies at the region's end. */
  private static final long STATE = REGION_BYTES - SessionState.BYTES;

  private final Random random = new Random(1);

  /** The region, with zeroes on both sides of it. */
  private final MemorySegment surroundings =
      Arena.ofAuto().allocate(REGION_BYTES + 2 * GUARD_BYTES, 64);

  private final MemorySegment memory = surroundings.asSlice(GUARD_BYTES, REGION_BYTES);
  private final TestRegion region =
      new TestRegion(1) {
        @Override
        public MemorySegment memory() {
          return memory;
        }
      };
  private ServerSession session = new ServerSession(region, 1, STATE);
  private RetransmitQueue queue = newQueue();

  @Test
  void framesInAnyPiecesHaveTheEffectOfTheirCallsInOrder() throws IOException {
    for (int round = 0; round < 50; round++) {
      ByteBuffer model = ByteBuffer.wrap(memory.toArray(JAVA_BYTE)).order(ByteOrder.nativeOrder());
      List<Long> expected = new ArrayList<>();
      List<Long> results = new ArrayList<>();
      for (int call = 0; call < 40; call++) {
        int offset = 8 * random.nextInt(32);
        long value = random.nextLong();
        switch (random.nextInt(3)) {
          case 0 -> {
            byte[] data = new byte[random.nextInt(100)];
            random.nextBytes(data);
            put(offset + 3, data);
            model.put(offset + 3, data);
          }
          case 1 -> {
            store(offset, value);
            model.putLong(offset, value);
          }
          default -> {
            fetchAdd(offset, value, results);
            expected.add(model.getLong(offset));
            model.putLong(offset, model.getLong(offset) + value);
          }
        }
      }
      queue.sync();
      deliver(serve(unsent()));
      assertThat(results).isEqualTo(expected);
      assertThat(memory.asSlice(0, 512).toArray(JAVA_BYTE))
          .isEqualTo(Arrays.copyOf(model.array(), 512));
      assertThat(queue.buffer.isEmpty()).isTrue();
    }
  }

  @Test
  void aRetransmittedAtomicIsAppliedOnceAndGetsItsFirstResult() throws IOException {
    List<Long> results = new ArrayList<>();
    store(0, 40);
    fetchAdd(0, 2, results);
    serve(unsent());
    queue.buffer.rewind();
    deliver(serve(unsent()));
    assertThat(results).containsExactly(40L);
    assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(42);
  }

  @Test
  void aFrameAfterAGapIsRefused() throws IOException {
    store(0, 1);
    var _ = unsent();
    store(8, 2);
    assertThatThrownBy(() -> serve(unsent()))
        .isInstanceOf(ProtocolException.class)
        .hasMessage("frame 2 came after frame 0");
    assertThat(memory.get(JAVA_LONG, 8)).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0, 8, 4089",
    "1, 0, 8, -8",
    "1, 0, -8, 8",
    "1, 0, 2147483647, 0",
    "1, 0, 8, 9223372036854775800",
    "6, 0, 4097, 0",
    "5, 0, 65544, 0",
    "10, 0, -8, 0",
    "2, 8, 0, 4096",
    "2, 8, 0, 4",
    "2, 3, 0, 0",
    "7, 16, 0, 0",
    "3, 2, 0, 0",
    "0, 0, 0, 0",
    "11, 0, 0, 0"
  })
  void aBadHeaderIsRefusedWithoutWaitingForItsBody(int kind, int width, int length, long offset) {
    byte[] header = words(Frame.head(kind, width, 0, 0, length), 1, offset);
    assertThatThrownBy(() -> serve(header))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("at offset " + offset);
  }

  @Test
  void anAtomicWithAnUnknownOperationOrResultSlotIsRefused() {
    for (long head :
        List.of(
            Frame.head(Frame.FETCH, 8, AtomicOperation.values().length, 0, 0),
            Frame.head(Frame.FETCH, 8, 0, SessionState.SLOTS, 0))) {
      assertThatThrownBy(() -> serve(words(head, 1, 0, 1, 0)))
          .isInstanceOf(ProtocolException.class);
    }
  }

  @Test
  void damagedFramesAreAppliedInsideTheRegionOrRefused() throws IOException {
    issueOneOfEach(MemorySegment.ofArray(new byte[40]));
    byte[] frames = unsent();
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
      memory.fill((byte) 0);
      session = new ServerSession(region, 1, STATE);
      try {
        serve(MemoryStream.mutate(frames, random));
      } catch (ProtocolException _) {
        refused++;
      }
    }
    assertThat(refused).isBetween(500, 2900);
    assertThat(surroundings.asSlice(0, GUARD_BYTES).toArray(JAVA_LONG)).containsOnly(0);
    assertThat(surroundings.asSlice(GUARD_BYTES + REGION_BYTES).toArray(JAVA_LONG)).containsOnly(0);
  }

  @Test
  void damagedResponsesWriteOnlyWhereAGetAskedOrAreRefused() throws IOException {
    MemorySegment around = MemorySegment.ofArray(new byte[120]);
    issueOneOfEach(around.asSlice(0, 80));
    memory.asSlice(0, STATE).fill((byte) 7);
    byte[] responses = serve(unsent());
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      queue = newQueue();
      issueOneOfEach(around.asSlice(0, 80));
      try {
        deliver(MemoryStream.mutate(responses, random));
      } catch (ProtocolException _) {
        refused++;
      }
      queue.reportUndelivered();
    }
    assertThat(refused).isBetween(500, 1900);
    assertThat(around.asSlice(0, 40).toArray(JAVA_BYTE)).containsOnly(0);
    assertThat(around.asSlice(80).toArray(JAVA_BYTE)).containsOnly(0);
  }

  @Test
  void aResponseThatNobodyRequestedIsRefused() {
    assertThatThrownBy(() -> deliver(words(0, 1))).isInstanceOf(ProtocolException.class);
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 2, Long.MAX_VALUE})
  void anAcknowledgementOfAFrameThatWasNeverSentIsRefused(long sequence) {
    store(0, 1);
    assertThatThrownBy(() -> queue.acknowledge(sequence)).isInstanceOf(ProtocolException.class);
    assertThat(queue.isComplete()).isFalse();
  }

  @Test
  void anAcknowledgementKeepsTheFramesFromTheFirstMissingResultOn() throws IOException {
    store(0, 1);
    fetchAdd(0, 1, new ArrayList<>());
    store(8, 1);
    queue.acknowledge(3);
    assertThat(queue.buffer.released()).isEqualTo(1);
  }

  private static RetransmitQueue newQueue() {
    RetransmitQueue made = new RetransmitQueue(new ProgressLock(false).newWaitSet());
    made.buffer.growInto(ByteBuffer.allocate(8192).order(ByteOrder.LITTLE_ENDIAN));
    return made;
  }

  /** The get goes to the last 40 bytes of the segment. */
  private void issueOneOfEach(MemorySegment into) {
    put(STATE - 16, new byte[] {1, 2, 3, 4, 5});
    store(8, -1);
    fetchAdd(16, 1, new ArrayList<>());
    queue.add(Frame.head(Frame.WAKE, 1), 0);
    queue.addRequest(
        Frame.head(Frame.GET, 0, 0, 0, 40),
        64,
        PendingRequest.bytes(into, into.byteSize() - 40, 40, false));
    queue.addRequest(Frame.head(Frame.LOAD, 4), REGION_BYTES - 4, PendingRequest.word(null));
    store(24, -1);
    queue.sync();
  }

  private void put(long offset, byte[] data) {
    queue.buffer.setPayload(MemorySegment.ofArray(data), 0, data.length);
    queue.add(Frame.head(Frame.PUT, 0, 0, 0, data.length), offset);
  }

  private void store(long offset, long value) {
    queue.buffer.setBody(Frame.OPERAND, value);
    queue.add(Frame.head(Frame.STORE, 8), offset);
  }

  private void fetchAdd(long offset, long value, List<Long> results) {
    queue.buffer.setBody(Frame.OPERAND, value);
    queue.addRequest(
        Frame.head(Frame.FETCH, 8, AtomicOperation.ADD.ordinal(), queue.freeSlot(), 0),
        offset,
        PendingRequest.word(results::add));
  }

  private byte[] unsent() throws IOException {
    MemoryStream stream = new MemoryStream(new byte[0], random);
    queue.buffer.writeTo(stream);
    return stream.written.toByteArray();
  }

  /** Gives frames to the target, and returns its responses. */
  private byte[] serve(byte[] frames) throws IOException {
    MemoryStream stream = new MemoryStream(frames, random);
    ReceiveBuffer in = new ReceiveBuffer();
    ResponseBuffer out = new ResponseBuffer(stream);
    while (in.fill(stream) >= 0) {
      assertThat(session.serve(in, out)).isTrue();
    }
    out.flush();
    return stream.written.toByteArray();
  }

  /** Gives responses to the source. */
  private void deliver(byte[] responses) throws IOException {
    MemoryStream stream = new MemoryStream(responses, random);
    ReceiveBuffer in = new ReceiveBuffer();
    while (in.fill(stream) >= 0) {
      boolean delivered = true;
      while (delivered && in.has(Response.HEADER_BYTES)) {
        delivered = queue.deliver(in);
      }
    }
  }

  private static byte[] words(long... words) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * words.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(words);
    return bytes.array();
  }
}
