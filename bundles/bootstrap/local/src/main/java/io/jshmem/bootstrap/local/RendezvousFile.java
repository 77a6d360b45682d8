package io.jshmem.bootstrap.local;

import io.jshmem.StartupException;
import io.jshmem.bootstrap.local.FileLocator.FileId;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.Backoff;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import io.jshmem.spi.support.JobSizes;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The file in which PEs meet: a sparse slot for each. A PE holds record locks on its slot for as
 * long as it lives, and the kernel drops them when it dies. That tells the living from the dead
 * across containers, and makes a file left by a killed job harmless.
 */
final class RendezvousFile implements Closeable {
  // Within a slot. There are two buffers for peer info, used in turn, since a PE may publish its
  // next before all have read its last.
  private static final long CLAIM_LOCK = 0;

  /** Either of two bytes; see {@link #renewPresence}. */
  private static final long PRESENCE_LOCK = 1;

  /** Counts the notices, and is 0 while there is none or one is being written. */
  private static final long NOTICES = 0;

  private static final long JOB_SIZE = 8;

  /** How many times the PE has published peer info. */
  private static final long ROUND = 16;

  private static final long INFOS = 24;
  private static final int INFO_BYTES = 32_000;
  private static final long SLOT_BYTES = 65_536;

  /** In the first slot. Held to enter, to leave, and to find that all PEs are there. */
  private static final long MEMBERSHIP_LOCK = 3;

  /** In the first slot. Held by the one PE that is joining or founding an open job. */
  private static final long ENTRY_LOCK = 4;

  /** Others hold a lock only for a moment, unless they are paused in it. */
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

  /**
   * Serialises the tests of slots. Within one JVM even shared locks conflict, so one PE's test
   * would look like the slot's owner to another.
   */
  static final ReentrantLock TESTING = new ReentrantLock();

  // Not a channel for the reads and writes: an interrupt would close that, and drop the locks.
  private final RandomAccessFile file;
  private final FileId name;
  private int me;
  private long notices;

  // Kept in fields, because the JVM forgets a collected lock and would let this process test it.
  private @Nullable FileLock claim;
  private @Nullable FileLock presence;
  private @Nullable FileLock entry;

  private RendezvousFile(FileId name, RandomAccessFile file, int me) {
    this.name = name;
    this.file = file;
    this.me = me;
  }

  /** Takes a PE's slot in the job's file. A PE of a running job comes with its notice. */
  static RendezvousFile enter(
      FileLocator locator, Job job, int pe, @Nullable Map<String, String> notice)
      throws IOException {
    return tryEnter(
            locator,
            pe,
            opened -> {
              if (!opened.claim(job, notice)) {
                throw new StartupException(
                    "PE %s of the job '%s' is already running; give each PE its own job.pe, and each job its own job.name"
                        .formatted(pe, job.name()));
              }
              return true;
            })
        .orElseThrow();
  }

  /** Takes the lowest free slot of an open job, unless another PE is on its way in. */
  static Optional<RendezvousFile> tryEnterOpen(FileLocator locator, Job job) throws IOException {
    return tryEnter(
        locator,
        0,
        opened -> {
          opened.entry = opened.tryLock(ENTRY_LOCK, 1, false);
          while (opened.entry != null && !opened.claim(job, null)) {
            if (++opened.me == job.size()) {
              throw new StartupException(
                  "the job '%s' has %s members, which is its job.max-size"
                      .formatted(job.name(), job.size()));
            }
          }
          return opened.entry != null;
        });
  }

  private interface Claim {
    boolean take(RendezvousFile opened) throws IOException;
  }

  private static Optional<RendezvousFile> tryEnter(FileLocator locator, int pe, Claim claim)
      throws IOException {
    // The last PE of an earlier job may remove the file at any moment.
    while (true) {
      FileId name = locator.findOrCreate();
      Optional<RandomAccessFile> file = locator.open(name);
      if (file.isPresent()) {
        RendezvousFile opened = new RendezvousFile(name, file.get(), pe);
        boolean hasName;
        try (FileLock _ = opened.lockMembership()) {
          hasName = name.hasName();
          if (hasName && claim.take(opened)) {
            return Optional.of(opened);
          }
        } catch (IOException | RuntimeException e) {
          opened.close();
          throw e;
        }
        opened.close();
        if (hasName) {
          return Optional.empty();
        }
      }
    }
  }

  int pe() {
    return me;
  }

  /** Lets the next PE into an open job. */
  void endEntry() throws IOException {
    try (var _ = entry) {
      entry = null;
    }
  }

  /**
   * Locks the other byte, and then releases the last. A process loses all its locks on a file when
   * it closes any descriptor of that, as another PE in this JVM may have done.
   */
  void renewPresence() throws IOException {
    FileLock last = presence;
    if (last != null && last.isValid()) {
      long first = me * SLOT_BYTES + PRESENCE_LOCK;
      FileLock next = tryLock(last.position() == first ? first + 1 : first, 1, false);
      if (next != null) {
        presence = next;
        last.release();
      }
    }
  }

  /** Returns false if another process has the slot. */
  private boolean claim(Job job, @Nullable Map<String, String> notice) throws IOException {
    claim = isLocked(me) ? null : tryLock(me * SLOT_BYTES + CLAIM_LOCK, 1, false);
    if (claim == null) {
      return false;
    }
    write(NOTICES, ByteBuffer.allocate(24).putLong(0).putLong(JobSizes.of(job)).putLong(0).array());
    if (notice != null) {
      announce(notice);
    }
    // Taken last, so that whoever sees it finds a fresh slot. It may wait for another PE's test.
    presence = lock(me * SLOT_BYTES + PRESENCE_LOCK);
    return true;
  }

  /** Returns whether a PE that came now would enter this file. */
  boolean isAt(FileLocator locator) throws IOException {
    return locator.find().equals(Optional.of(name));
  }

  FileLock lockMembership() throws IOException {
    return lock(MEMBERSHIP_LOCK);
  }

  void endPresence() throws IOException {
    if (presence != null) {
      presence.release();
    }
  }

  /** Gives the slot up. The last PE to do so unlinks the file. */
  void withdraw(int pes) throws IOException {
    if (claim == null || !claim.isValid() || !name.hasName()) {
      return;
    }
    try (FileLock _ = lockMembership()) {
      endPresence();
      claim.release();
      for (int pe = 0; pe < pes; pe++) {
        if (pe != me && isPresent(pe)) {
          return;
        }
      }
      unlinkLocked();
    }
  }

  void unlink() throws IOException {
    if (name.hasName()) {
      try (FileLock _ = lockMembership()) {
        unlinkLocked();
      }
    }
  }

  /** Needs the lock, or another PE could unlink the file first and a later job reuse the name. */
  private void unlinkLocked() throws IOException {
    if (name.hasName()) {
      Files.deleteIfExists(name.path());
    }
  }

  boolean isPresent(int pe) throws IOException {
    return pe == me || isLocked(pe);
  }

  private boolean isLocked(int pe) throws IOException {
    TESTING.lock();
    try (FileLock test = tryLock(pe * SLOT_BYTES + PRESENCE_LOCK, 2, true)) {
      return test == null;
    } finally {
      TESTING.unlock();
    }
  }

  long jobSize(int pe) throws IOException {
    return readLong(pe, JOB_SIZE);
  }

  void publish(long round, Map<String, String> info) throws IOException {
    write(infoOffset(round), encode(info));
    writeLong(ROUND, round);
  }

  private static byte[] encode(Map<String, String> info) throws IOException {
    byte[] bytes = new Encoder().putTexts(info).toBytes();
    if (bytes.length > INFO_BYTES) {
      throw new IOException(
          "peer info of " + bytes.length + " bytes is past the limit of " + INFO_BYTES);
    }
    return bytes;
  }

  Optional<Map<String, String>> read(int pe, long round) throws IOException {
    return round(pe) < round
        ? Optional.empty()
        : Optional.of(decode(read(pe, infoOffset(round), INFO_BYTES)));
  }

  boolean isForming(int pe) throws IOException {
    return round(pe) <= 1 && !hasNotice(pe);
  }

  /** Uses the buffer of the next round, since a slower PE may not have read the last round's. */
  void announce(Map<String, String> notice) throws IOException {
    writeLong(NOTICES, 0);
    write(infoOffset(round(me) + 1), encode(notice));
    writeLong(NOTICES, ++notices);
  }

  boolean hasNotice(int pe) throws IOException {
    return readLong(pe, NOTICES) != 0;
  }

  Optional<Map<String, String>> notice(int pe) throws IOException {
    for (long count = readLong(pe, NOTICES); count != 0; count = readLong(pe, NOTICES)) {
      byte[] bytes = read(pe, infoOffset(round(pe) + 1), INFO_BYTES);
      // Or a later notice may have been written over it meanwhile.
      if (readLong(pe, NOTICES) == count) {
        return Optional.of(decode(bytes));
      }
    }
    return Optional.empty();
  }

  private long round(int pe) throws IOException {
    return readLong(pe, ROUND);
  }

  private long readLong(int pe, long offset) throws IOException {
    return ByteBuffer.wrap(read(pe, offset, Long.BYTES)).getLong();
  }

  private void writeLong(long offset, long value) throws IOException {
    write(offset, ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }

  private static Map<String, String> decode(byte[] bytes) {
    try {
      return new Decoder(bytes).getTexts();
    } catch (BufferUnderflowException | NegativeArraySizeException e) {
      throw new StartupException(
          "cannot read what another PE has written; every PE must run the same release of jshmem",
          e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static long infoOffset(long round) {
    return INFOS + (round & 1) * INFO_BYTES;
  }

  /** Polls, because an interrupt of a blocking call would close the file and leave it behind. */
  private FileLock lock(long position) throws IOException {
    for (Deadline deadline = Deadline.after(LONGEST_HOLD);
        deadline.nanosLeft() > 0;
        Backoff.park(100_000)) {
      FileLock lock = tryLock(position, 1, false);
      if (lock != null) {
        return lock;
      }
    }
    throw new IOException("a process that seems to be paused has locked " + name.path());
  }

  private @Nullable FileLock tryLock(long position, long bytes, boolean shared) throws IOException {
    try {
      return file.getChannel().tryLock(position, bytes, shared);
    } catch (OverlappingFileLockException e) {
      return null; // Its holder lives in this JVM.
    }
  }

  private void write(long offset, byte[] bytes) throws IOException {
    file.seek(me * SLOT_BYTES + offset);
    file.write(bytes);
  }

  /** Reads zeros past the end of the file. */
  private byte[] read(int pe, long offset, int length) throws IOException {
    byte[] bytes = new byte[length];
    long start = pe * SLOT_BYTES + offset;
    file.seek(start);
    file.readFully(bytes, 0, Math.clamp(file.length() - start, 0, length));
    return bytes;
  }
}
