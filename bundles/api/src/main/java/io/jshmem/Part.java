package io.jshmem;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One PE's part of a symmetric array, whatever its element type. Thread-safe.
 *
 * <p>Indexes, strides and lengths count elements. A segment may be on the Java heap or native; it
 * holds whole elements in this machine's byte order, and all of it is transferred. A put blocks
 * until its source may be reused, and is complete after the next {@link Context#quiet()}. A get
 * blocks until it has the data. A method named {@code start...} does not wait for its transfer:
 * leave its buffer alone until the next quiet. It refuses a segment that is confined to a thread.
 * Closing or freeing a put's source after the call loses nothing: for that, {@code startPut} from
 * {@code Arena.ofShared()} blocks like {@code put}. Any operation may block while its transport is
 * congested or is being swapped.
 */
@ProviderType
public interface Part {
  /** Fills the segment with the elements from {@code index} on. */
  void get(long index, MemorySegment into);

  /** Writes the segment to the elements from {@code index} on. */
  void put(long index, MemorySegment values);

  /** The non-blocking form of {@link #get(long, MemorySegment)}. */
  void startGet(long index, MemorySegment into);

  /** The non-blocking form of {@link #put(long, MemorySegment)}. */
  void startPut(long index, MemorySegment values);

  /**
   * Reads blocks of {@code blockLength} elements, which start {@code stride} apart here and {@code
   * intoStride} apart in the segment. Neither stride may be less than the block's length, or than
   * 1.
   */
  void getBlocks(
      long index, long stride, MemorySegment into, long intoStride, long blockLength, long blocks);

  /** Writes blocks, laid out as for {@link #getBlocks}. */
  void putBlocks(
      long index,
      long stride,
      MemorySegment values,
      long valueStride,
      long blockLength,
      long blocks);

  /**
   * Puts the values, then signals an element of {@code signals} on the same PE. A PE that sees the
   * signal also sees these values, but not necessarily other puts.
   */
  void putSignal(
      long index,
      MemorySegment values,
      SymmetricLongs signals,
      long signalIndex,
      Signal signal,
      long value);

  /** The non-blocking form of {@link #putSignal}. */
  void startPutSignal(
      long index,
      MemorySegment values,
      SymmetricLongs signals,
      long signalIndex,
      Signal signal,
      long value);

  /**
   * Returns the part's memory for plain loads and stores, if it is mapped into this process, like
   * {@code shmem_ptr}.
   */
  Optional<MemorySegment> mapped();
}
