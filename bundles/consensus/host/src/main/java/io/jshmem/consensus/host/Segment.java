package io.jshmem.consensus.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One PE's view of a part of the log: a snapshot, and a linked list of the entries after it.
 *
 * <p>A writer reserves room, fills it, and only then links it to the list's end with one
 * compare-and-swap. So a writer that stops at any point has either appended its entry or wasted
 * some room. Room is never reused, so a writer that resumes late overwrites nothing. The same
 * compare-and-swap seals the segment, by linking to its successor instead of an entry.
 */
final class Segment implements AutoCloseable {
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  // The header.
  private static final long SIZE = 0;
  private static final long BASE_INDEX = 8;
  private static final long SNAPSHOT_LENGTH = 16;
  private static final long FIRST_LINK = 24;
  private static final long RESERVED_UP_TO = 64;

  /**
   * A word for each PE: its instance's id once it has attached. Until then the word holds the
   * negated id of the member that is expected, if any.
   */
  private static final long READERS = 128;

  // An entry. Its link is 0 at the end, the next one's offset, or the successor's id, negated.
  private static final long LINK = 0;
  private static final long LENGTH = 8;
  private static final long COMMAND = 16;

  private final SegmentName name;
  private final Arena arena;
  private final MemorySegment memory;
  private final int pes;

  /** The link after the last entry that this PE has read. */
  private long cursor = FIRST_LINK;

  /** The last link that this PE knows of. */
  private long tail = FIRST_LINK;

  private Segment(SegmentName name, Arena arena, MemorySegment memory, int pes) {
    this.name = name;
    this.arena = arena;
    this.memory = memory;
    this.pes = pes;
  }

  /** Makes a segment that has room for so many bytes of entries. */
  @SuppressWarnings("MustBeClosedChecker") // The segment closes it, and a failure maps nothing.
  static Segment create(
      SegmentStore store, SegmentName name, int pes, long baseIndex, byte[] snapshot, long room)
      throws IOException {
    long entries = snapshotOffset(pes) + aligned(snapshot.length);
    Arena arena = Arena.ofShared();
    MemorySegment memory = store.create(name, entries + aligned(room), arena);
    memory.set(JAVA_LONG, BASE_INDEX, baseIndex);
    memory.set(JAVA_LONG, SNAPSHOT_LENGTH, snapshot.length);
    memory.set(JAVA_LONG, RESERVED_UP_TO, entries);
    MemorySegment.copy(snapshot, 0, memory, JAVA_BYTE, snapshotOffset(pes), snapshot.length);
    WORD.setVolatile(memory, SIZE, memory.byteSize());
    return new Segment(name, arena, memory, pes);
  }

  /** Opens a segment, unless it has lost its name or is unfinished. */
  @SuppressWarnings("MustBeClosedChecker") // The segment closes it, and a failure maps nothing.
  static Optional<Segment> open(SegmentStore store, SegmentName name, int pes) throws IOException {
    Arena arena = Arena.ofShared();
    Optional<Segment> opened =
        store
            .open(name, arena)
            .filter(memory -> memory.byteSize() >= snapshotOffset(pes))
            .map(memory -> new Segment(name, arena, memory, pes))
            .filter(segment -> segment.word(SIZE) == segment.memory.byteSize());
    if (opened.isEmpty()) {
      arena.close();
    }
    return opened;
  }

  static long bytesFor(byte[] command) {
    return COMMAND + aligned(command.length);
  }

  SegmentName name() {
    return name;
  }

  /** Returns the index of the last entry before this segment. */
  long baseIndex() {
    return word(BASE_INDEX);
  }

  /** The first segment has none, since it is made before the job has a state. */
  boolean hasSnapshot() {
    return name.generation() > 0;
  }

  byte[] snapshot() {
    return memory.asSlice(snapshotOffset(pes), word(SNAPSHOT_LENGTH)).toArray(JAVA_BYTE);
  }

  /** Returns false if the segment is sealed, or has no room for the command. */
  boolean append(byte[] command) {
    long entry;
    do {
      entry = word(RESERVED_UP_TO);
      if (entry + bytesFor(command) > memory.byteSize()) {
        return false;
      }
    } while (!WORD.compareAndSet(memory, RESERVED_UP_TO, entry, entry + bytesFor(command)));
    memory.set(JAVA_LONG, entry + LENGTH, command.length);
    MemorySegment.copy(command, 0, memory, JAVA_BYTE, entry + COMMAND, command.length);
    while (endLink() == 0) {
      if (WORD.compareAndSet(memory, tail, 0L, entry)) {
        tail = entry + LINK;
        return true;
      }
    }
    return false;
  }

  /** Returns the next command that this PE has not read, if there is one. */
  byte @Nullable [] read() {
    long entry = word(cursor);
    if (entry <= 0) {
      return null;
    }
    if (tail == cursor) {
      tail = entry + LINK;
    }
    cursor = entry + LINK;
    return memory.asSlice(entry + COMMAND, word(entry + LENGTH)).toArray(JAVA_BYTE);
  }

  boolean hasUnread() {
    return word(cursor) > 0;
  }

  boolean isSealed() {
    return endLink() < 0;
  }

  /** Returns the name of what follows a segment that is sealed. */
  SegmentName successor() {
    return name.successor(-endLink());
  }

  /** Ends the segment after the last entry that this PE has read, unless something follows that. */
  boolean seal(Segment successor) {
    return WORD.compareAndSet(memory, cursor, 0L, -successor.name.id());
  }

  /** Refuses new appends. Those that have reserved their room may still finish. */
  void refuseAppends() {
    WORD.setVolatile(memory, RESERVED_UP_TO, memory.byteSize());
  }

  /** Notes a member that will need this segment. */
  void expect(int pe, long readerId) {
    WORD.setVolatile(memory, reader(pe), -readerId);
  }

  /**
   * Notes that a reader has mapped this segment as part of the log, and no longer needs its name.
   */
  void attach(int pe, long readerId) {
    WORD.setVolatile(memory, reader(pe), readerId);
  }

  boolean isAttached(int pe, long readerId) {
    return word(reader(pe)) == readerId;
  }

  boolean isAttachedByAny() {
    return anyReader(readerId -> readerId > 0);
  }

  boolean expectsAny() {
    return anyReader(readerId -> readerId < 0);
  }

  boolean mentions(long wanted) {
    return anyReader(readerId -> Math.abs(readerId) == wanted);
  }

  @Override
  public void close() {
    arena.close();
  }

  private boolean anyReader(LongPredicate test) {
    return IntStream.range(0, pes).mapToLong(pe -> word(reader(pe))).anyMatch(test);
  }

  /** Moves the tail to the list's end, and returns what that holds. */
  private long endLink() {
    long link = word(tail);
    while (link > 0) {
      tail = link + LINK;
      link = word(tail);
    }
    return link;
  }

  private long word(long offset) {
    return (long) WORD.getVolatile(memory, offset);
  }

  private static long reader(int pe) {
    return READERS + (long) pe * Long.BYTES;
  }

  private static long snapshotOffset(int pes) {
    return reader(pes);
  }

  private static long aligned(long bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }
}
