package io.jshmem.runtime.team;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.ShmemException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The collectives of one team on values that a {@link Codec} turns into bytes. */
record ValueCollectives(TeamState state) {
  // In a reduction, a first byte says whether a value follows, or the message of a failure.
  private static final byte VALUE = 0;
  private static final byte FAILURE = 1;

  <T> T broadcast(int root, @Nullable T value, Codec<T> codec) {
    long call = CollectiveCall.BROADCAST_VALUE.with(root);
    byte[] own =
        state.checked(
            () -> {
              boolean isRoot = state.isRoot(root);
              requireNonNull(codec, "codec");
              return isRoot
                  ? codec.encode(requireNonNull(value, "the root's value")).clone()
                  : new byte[0];
            });
    long length = state.combine(call, own.length, Long::sum);
    byte[] bytes = root == state.rank() ? own : state.checked(() -> new byte[(int) length]);
    state.run(collectives -> collectives.broadcast(call, root, MemorySegment.ofArray(bytes)));
    return codec.decode(bytes);
  }

  <T> List<T> collect(T value, Codec<T> codec) {
    MemorySegment own = state.checked(() -> MemorySegment.ofArray(codec.encode(value)));
    long[] sizes = new long[state.size()];
    MemorySegment all =
        new UnevenCollectives(state)
            .collect(CollectiveCall.COLLECT_VALUE.plain(), own, sizes, UnevenCollectives::allocate);
    List<T> values = new ArrayList<>();
    long offset = 0;
    for (long size : sizes) {
      values.add(codec.decode(all.asSlice(offset, size).toArray(JAVA_BYTE)));
      offset += size;
    }
    return Collections.unmodifiableList(values);
  }

  <T> T reduce(BinaryOperator<T> operation, T value, Codec<T> codec) {
    byte[] own =
        state.checked(
            () -> {
              requireNonNull(operation, "operation");
              return marked(VALUE, codec.encode(value));
            });
    List<Throwable> thrown = new ArrayList<>();
    BinaryOperator<byte[]> onBytes =
        (left, right) -> {
          if (left[0] == FAILURE || right[0] == FAILURE) {
            return left[0] == FAILURE ? left : right;
          }
          try {
            return marked(
                VALUE,
                codec.encode(operation.apply(codec.decode(body(left)), codec.decode(body(right)))));
          } catch (RuntimeException | Error e) {
            thrown.add(e);
            return marked(
                FAILURE,
                ("the reduction failed on PE " + state.worldPe(state.rank()) + " with " + e)
                    .getBytes(UTF_8));
          }
        };
    byte[] result =
        state.call(
            collectives ->
                collectives.reduceValues(CollectiveCall.REDUCE_VALUE.plain(), own, onBytes));
    if (result[0] == FAILURE) {
      ShmemException failure = new ShmemException(new String(body(result), UTF_8));
      thrown.forEach(failure::initCause);
      throw failure;
    }
    return codec.decode(body(result));
  }

  private static byte[] marked(byte mark, byte[] body) {
    return ByteBuffer.allocate(1 + body.length).put(mark).put(body).array();
  }

  private static byte[] body(byte[] marked) {
    return Arrays.copyOfRange(marked, 1, marked.length);
  }
}
