package io.jshmem.runtime.type;

import static java.util.Objects.requireNonNull;

import io.jshmem.Reduction;
import io.jshmem.spi.Combiner;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/**
 * An element-wise reduction. It works on copies in small arrays, so that the JIT vectorizes it
 * whichever kinds of segment the program uses.
 */
public abstract class Kernel implements Combiner {
  static final int BLOCK_BYTES = 4096;

  private final Element element;
  private final long identity;

  Kernel(Element element, long identity) {
    this.element = element;
    this.identity = identity;
  }

  public static Kernel of(Element element, Reduction operation, long bytes) {
    requireDefined(element, operation);
    int length = (int) Math.min(bytes, BLOCK_BYTES) / element.width();
    return switch (element) {
      case BYTE -> new BytesKernel(operation, length);
      case SHORT -> new ShortsKernel(operation, length);
      case INT -> new IntsKernel(operation, length);
      case LONG -> new LongsKernel(operation, length);
      case FLOAT -> new FloatsKernel(operation, length);
      case DOUBLE -> new DoublesKernel(operation, length);
    };
  }

  public static void requireDefined(Element element, Reduction operation) {
    var _ = element.atomic(requireNonNull(operation, "operation"));
  }

  @Override
  public int width() {
    return element.width();
  }

  @Override
  public void combine(MemorySegment left, MemorySegment right, MemorySegment into) {
    for (long offset = 0; offset < into.byteSize(); offset += BLOCK_BYTES) {
      int count = (int) Math.min(BLOCK_BYTES, into.byteSize() - offset) / width();
      combineBlock(left, right, into, offset, count);
    }
  }

  @Override
  public void fillIdentity(MemorySegment into) {
    MemorySegment word = MemorySegment.ofArray(new long[] {identity});
    long low = ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN) ? 0 : Long.BYTES - width();
    for (long offset = 0; offset < into.byteSize(); offset += width()) {
      MemorySegment.copy(word, low, into, offset, width());
    }
  }

  abstract void combineBlock(
      MemorySegment left, MemorySegment right, MemorySegment into, long offset, int count);
}
