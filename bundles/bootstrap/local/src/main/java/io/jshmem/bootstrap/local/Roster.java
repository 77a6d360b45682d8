package io.jshmem.bootstrap.local;

import io.jshmem.StartupException;
import io.jshmem.bootstrap.local.MeetingPlace.RosterFile;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Job;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The file in which PEs meet: a sparse slot for each. A PE holds record locks on its slot for as
 * long as it lives, and the kernel drops them when it dies. That tells the living from the dead
 * across containers, and makes a file left by a killed job harmless.
 */
final class Roster implements Closeable {
  // Within a slot. Two cards take turns, as a PE may post its next before all have read its last.
  private static final long CLAIM_LOCK = 0;
  private static final long PRESENCE_LOCK = 1;

  /** Counts the notices, and is 0 while there is none or one is being written. */
  private static final long NOTICES = 0;

  private static final long JOB_SIZE = 8;

  /** Counts the cards. */
  private static final long ROUND = 16;

  private static final long CARDS = 24;
  private static final int CARD_BYTES = 32_000;
  private static final long SLOT_BYTES = 65_536;

  /** In the first slot. Held to enter, to leave, and to find that all PEs are there. */
  private static final long ENTRANCE_LOCK = 2;

  /** Others hold a lock only for a moment, unless they are paused in it. */
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(20);

  /**
   * Within a JVM even shared locks clash, so one PE's test of a slot would look to another like its
   * owner.
   */
  private static final Object TESTING = new Object();

  // Not a channel for the reads and writes: an interrupt would close that, and drop the locks.
  private final RandomAccessFile file;
  private final int me;
  private final RosterFile name;
  private long notices;

  // Held, because the JVM forgets a lock that is collected, and would let this process test it.
  private @Nullable FileLock claim;
  private @Nullable FileLock presence;

  private Roster(RosterFile name, RandomAccessFile file, int me) {
    this.name = name;
    this.file = file;
    this.me = me;
  }

  /** Takes this PE's slot in the job's file. A PE of a running job comes with its notice. */
  static Roster enter(MeetingPlace place, Job job, @Nullable Map<String, String> notice)
      throws IOException {
    // The last PE of an earlier job may remove the file at any moment.
    while (true) {
      RosterFile name = place.findOrCreate();
      Optional<RandomAccessFile> file = place.open(name);
      if (file.isPresent()) {
        Roster roster = new Roster(name, file.get(), job.pe());
        try (FileLock _ = roster.lockEntrance()) {
          if (name.hasName()) {
            roster.claim(job, notice);
            return roster;
          }
        } catch (IOException | RuntimeException e) {
          roster.close();
          throw e;
        }
        roster.close();
      }
    }
  }

  private void claim(Job job, @Nullable Map<String, String> notice) throws IOException {
    claim = tryLock(me * SLOT_BYTES + CLAIM_LOCK, false);
    if (claim == null) {
      throw new StartupException(
          "PE "
              + me
              + " of the job '"
              + job.name()
              + "' is already running; give each PE its own job.pe, and each job its own job.name");
    }
    write(NOTICES, ByteBuffer.allocate(24).putLong(0).putLong(job.size()).putLong(0).array());
    if (notice != null) {
      announce(notice);
    }
    // Taken last, so that whoever sees it finds a fresh slot. It waits out another PE's test.
    presence = lock(me * SLOT_BYTES + PRESENCE_LOCK);
  }

  /** Returns whether a PE that came now would enter this file. */
  boolean isAt(MeetingPlace place) throws IOException {
    return place.find().equals(Optional.of(name));
  }

  FileLock lockEntrance() throws IOException {
    return lock(ENTRANCE_LOCK);
  }

  void endPresence() throws IOException {
    if (presence != null) {
      presence.release();
    }
  }

  /** Gives the slot up. The last PE to do so takes the file's name away. */
  void withdraw(int pes) throws IOException {
    if (claim == null || !claim.isValid() || !name.hasName()) {
      return;
    }
    try (FileLock _ = lockEntrance()) {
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
      try (FileLock _ = lockEntrance()) {
        unlinkLocked();
      }
    }
  }

  /** Under the lock, or another PE could remove the name first and give it to a later job. */
  private void unlinkLocked() throws IOException {
    if (name.hasName()) {
      Files.deleteIfExists(name.path());
    }
  }

  boolean isPresent(int pe) throws IOException {
    synchronized (TESTING) {
      try (FileLock test = pe == me ? null : tryLock(pe * SLOT_BYTES + PRESENCE_LOCK, true)) {
        return test == null;
      }
    }
  }

  long jobSize(int pe) throws IOException {
    return readLong(pe, JOB_SIZE);
  }

  void post(long round, Map<String, String> card) throws IOException {
    write(cardOffset(round), encode(card));
    writeLong(ROUND, round);
  }

  private static byte[] encode(Map<String, String> card) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(card.size());
    for (Map.Entry<String, String> entry : card.entrySet()) {
      out.writeUTF(entry.getKey());
      out.writeUTF(entry.getValue());
    }
    if (bytes.size() > CARD_BYTES) {
      throw new IOException(
          "a card of " + bytes.size() + " bytes is past the limit of " + CARD_BYTES);
    }
    return bytes.toByteArray();
  }

  Optional<Map<String, String>> read(int pe, long round) throws IOException {
    return round(pe) < round
        ? Optional.empty()
        : Optional.of(decode(read(pe, cardOffset(round), CARD_BYTES)));
  }

  boolean isForming(int pe) throws IOException {
    return round(pe) <= 1 && !hasNotice(pe);
  }

  /** Writes over the last card but one, since a slower PE may not have read the last. */
  void announce(Map<String, String> notice) throws IOException {
    writeLong(NOTICES, 0);
    write(cardOffset(round(me) + 1), encode(notice));
    writeLong(NOTICES, ++notices);
  }

  boolean hasNotice(int pe) throws IOException {
    return readLong(pe, NOTICES) != 0;
  }

  Optional<Map<String, String>> notice(int pe) throws IOException {
    for (long count = readLong(pe, NOTICES); count != 0; count = readLong(pe, NOTICES)) {
      long round = round(pe);
      byte[] bytes = read(pe, cardOffset(round + 1), CARD_BYTES);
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

  private static Map<String, String> decode(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    Map<String, String> card = new LinkedHashMap<>();
    for (int entries = in.readInt(); entries > 0; entries--) {
      card.put(in.readUTF(), in.readUTF());
    }
    return card;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static long cardOffset(long round) {
    return CARDS + (round & 1) * CARD_BYTES;
  }

  /** Sleeps even if the thread is interrupted, and keeps the flag. */
  static void pause(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Polls, because an interrupt of a blocking call would close the file and leave it behind. */
  private FileLock lock(long position) throws IOException {
    for (Deadline deadline = Deadline.after(LONGEST_HOLD);
        deadline.nanosLeft() > 0;
        pause(100_000)) {
      FileLock lock = tryLock(position, false);
      if (lock != null) {
        return lock;
      }
    }
    throw new IOException("a process that seems to be paused has locked " + name.path());
  }

  private @Nullable FileLock tryLock(long position, boolean shared) throws IOException {
    try {
      return file.getChannel().tryLock(position, 1, shared);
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
