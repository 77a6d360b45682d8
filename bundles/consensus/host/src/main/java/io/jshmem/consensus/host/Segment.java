package io.jshmem.consensus.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jshmem.spi.StateMachine;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One PE's view of a part of the log, which is a linked list of entries.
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
  private static final long FIRST_LINK = 16;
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
  static Segment create(SegmentStore store, SegmentName name, int pes, long baseIndex, long room)
      throws IOException {
    long entries = headerBytes(pes);
    Arena arena = Arena.ofShared();
    MemorySegment memory = store.create(name, entries + aligned(room), arena);
    memory.set(JAVA_LONG, BASE_INDEX, baseIndex);

    memory.set(JAVA_LONG, RESERVED_UP_TO, entries);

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
            .filter(memory -> memory.byteSize() >= headerBytes(pes))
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
    byte[] command = new byte[(int) word(entry + LENGTH)];
    MemorySegment.copy(memory, JAVA_BYTE, entry + COMMAND, command, 0, command.length);
    return command;
  }

  boolean hasUnread() {
    return word(cursor) > 0;
  }

  /** Returns whether this PE has read the whole log. */
  boolean isAtEndOfLog() {
    return word(cursor) == 0;
  }

  long countUnread() {
    long count = 0;
    for (long entry = word(cursor); entry > 0; entry = word(entry + LINK)) {
      count++;
    }
    return count;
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
  void expect(StateMachine.Member member) {
    WORD.setVolatile(memory, reader(member.pe()), -idOf(member.address()));
  }

  /**
   * Notes that a reader has mapped this segment as part of the log, and no longer needs its name.
   */
  void attach(int pe, long readerId) {
    WORD.setVolatile(memory, reader(pe), readerId);
  }

  boolean isAttached(StateMachine.Member member) {
    return word(reader(member.pe())) == idOf(member.address());
  }

  boolean isAttachedByAny() {
    return anyReader(readerId -> readerId > 0);
  }

  boolean expectsAny() {
    return anyReader(readerId -> readerId < 0);
  }

  boolean mentions(String address) {
    return anyReader(readerId -> Math.abs(readerId) == idOf(address));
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

  private static long headerBytes(int pes) {
    return reader(pes);
  }

  private static long aligned(long bytes) {
    return (bytes + Long.BYTES - 1) & -Long.BYTES;
  }

  private static long idOf(String address) {
    return Long.parseLong(address, 16);
  }
}
