package io.jshmem.itests.chaos;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * A resource outside the job that sees every hold of every lock: a file that all PEs map, and that
 * no cut takes from them. An expelled PE may still be in its hold, so what the observer sees is
 * wrong only if the PEs that it names stay members; the {@link HistoryChecker} decides that.
 */
final class LockObserver {
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  // For each lock: who is inside, how many holders were told of a death, and the highest token.
  private static final long INSIDE = 0;
  private static final long DEATHS_TOLD = 8;
  private static final long TOKEN = 16;
  private static final long LOCK_BYTES = 24;

  private final MemorySegment words;

  LockObserver(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      words = channel.map(FileChannel.MapMode.READ_WRITE, 0, 4096, Arena.global());
    }
  }

  /** Returns the mark for a hold that an incarnation is about to ask for. */
  long mark(int lock, Member member) {
    return deathsTold(lock) << 32 | member.encode();
  }

  void enter(int lock, long mark, boolean lastHolderDied) {
    if (lastHolderDied) {
      var _ = (long) LONG.getAndAdd(words, lock * LOCK_BYTES + DEATHS_TOLD, 1L);
    }
    long found = (long) LONG.getAndSet(words, lock * LOCK_BYTES + INSIDE, mark);
    if (found != 0) {
      Member me = Member.decode((int) mark);
      HistoryChecker.reportUnlessExpelled(
          "lock " + lock + " has two holders", me, Member.decode((int) found));
      if (deathsTold(lock) == found >>> 32) {
        HistoryChecker.reportUnlessExpelled(
            "nobody was told that a holder of lock " + lock + " died", me);
      }
    }
  }

  void show(int lock, long token, Member holder) {
    long offset = lock * LOCK_BYTES + TOKEN;
    long highest;
    do {
      highest = (long) LONG.getVolatile(words, offset);
    } while (highest < token && !LONG.compareAndSet(words, offset, highest, token));
    if (highest == token) {
      IO.println("wrong token " + token + " of lock " + lock + " is repeated");
    } else if (highest > token) {
      HistoryChecker.reportUnlessExpelled("token " + token + " follows " + highest, holder);
    }
  }

  void leave(int lock, long mark) {
    var _ = (boolean) LONG.compareAndSet(words, lock * LOCK_BYTES + INSIDE, mark, 0L);
  }

  private long deathsTold(int lock) {
    return (long) LONG.getVolatile(words, lock * LOCK_BYTES + DEATHS_TOLD);
  }
}
