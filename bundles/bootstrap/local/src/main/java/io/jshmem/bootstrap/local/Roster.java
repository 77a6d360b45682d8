package io.jshmem.bootstrap.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.StartupException;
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
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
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
  private static final long JOB_SIZE = 8;

  /** Counts the cards up from 1, and then the notices down from -1. */
  private static final long ROUND = 16;

  private static final long CARDS = 24;
  private static final int CARD_BYTES = 32_000;
  private static final long SLOT_BYTES = 65_536;

  /**
   * In the first slot. Its lock keeps a PE from entering while the last takes the file's name away.
   */
  private static final long DOOR = 2;

  /**
   * Within a JVM even shared locks clash, so one PE's test of a slot would look to another like its
   * owner.
   */
  private static final Object TESTING = new Object();

  // Not a channel for the reads and writes: an interrupt would close that, and drop the locks.
  private final RandomAccessFile file;
  private final int me;
  private final Path path;
  private long notices;

  /** Held, because the JVM forgets a lock that is collected, and would let this process test it. */
  private final List<FileLock> locks = new ArrayList<>();

  private Roster(Path path, int me) throws IOException {
    this.path = path;
    this.file = new RandomAccessFile(path.toFile(), "rw");
    this.me = me;
  }

  static Roster enter(Path path, Job job) throws IOException {
    while (true) {
      try {
        Files.createFile(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      } catch (FileAlreadyExistsException e) {
        // It is checked below.
      }
      try {
        Object identity = identityIfOwn(path);
        Roster roster = new Roster(path, job.pe());
        if (roster.claimOrClose(job, identity)) {
          return roster;
        }
      } catch (NoSuchFileException e) {
        // The last PE of an earlier job has just removed it.
      }
    }
  }

  /** Returns false if the file has lost its name since it was found. */
  private boolean claimOrClose(Job job, Object identity) throws IOException {
    boolean claimed = false;
    synchronized (TESTING) {
      try (FileLock _ = lock(DOOR)) {
        if (identity.equals(Files.readAttributes(path, PosixFileAttributes.class).fileKey())) {
          claim(job);
          claimed = true;
        }
      } finally {
        if (!claimed) {
          close();
        }
      }
    }
    return claimed;
  }

  /** The name is predictable and the folder shared, so another user could have planted the file. */
  private static Object identityIfOwn(Path path) throws IOException {
    Path probe = Files.createTempFile(requireNonNull(path.getParent()), "jshmem-", ".probe");
    try {
      PosixFileAttributes found =
          Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!found.isRegularFile() || !found.owner().equals(Files.getOwner(probe))) {
        throw new IOException("it is not a plain file of this user");
      }
      return requireNonNull(found.fileKey());
    } finally {
      Files.delete(probe);
    }
  }

  private void claim(Job job) throws IOException {
    FileLock claim = tryLock(me, CLAIM_LOCK, false);
    if (claim == null) {
      throw new StartupException(
          "PE "
              + me
              + " of the job '"
              + job.name()
              + "' is already running; give each PE its own job.pe, and each job its own job.name");
    }
    locks.add(claim);
    write(JOB_SIZE, ByteBuffer.allocate(16).putLong(job.size()).putLong(0).array());
    // Taken last, so that whoever sees it finds a fresh slot. It waits out another PE's test.
    locks.add(lock(me * SLOT_BYTES + PRESENCE_LOCK));
  }

  /** Gives the place up, and then takes the file's name away if it should go. */
  void withdraw(BooleanSupplier shouldRemove) throws IOException {
    // An interrupt would close the channel before the lock is there.
    boolean interrupted = Thread.interrupted();
    synchronized (TESTING) {
      try (FileLock _ = lock(DOOR)) {
        locks.getLast().release();
        if (shouldRemove.getAsBoolean()) {
          Files.deleteIfExists(path);
        }
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  boolean isPresent(int pe) throws IOException {
    synchronized (TESTING) {
      try (FileLock test = pe == me ? null : tryLock(pe, PRESENCE_LOCK, true)) {
        return test == null;
      }
    }
  }

  long jobSize(int pe) throws IOException {
    return ByteBuffer.wrap(read(pe, JOB_SIZE, 8)).getLong();
  }

  void post(long round, Map<String, String> card) throws IOException {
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
    write(cardOffset(round), bytes.toByteArray());
    write(ROUND, ByteBuffer.allocate(8).putLong(round).array());
  }

  Optional<Map<String, String>> read(int pe, long round) throws IOException {
    return round(pe) < round
        ? Optional.empty()
        : Optional.of(decode(read(pe, cardOffset(round), CARD_BYTES)));
  }

  boolean isForming(int pe) throws IOException {
    long round = round(pe);
    return round == 0 || round == 1;
  }

  void announce(Map<String, String> notice) throws IOException {
    post(--notices, notice);
  }

  boolean hasNotice(int pe) throws IOException {
    return round(pe) < 0;
  }

  Optional<Map<String, String>> notice(int pe) throws IOException {
    for (long round = round(pe); round < 0; round = round(pe)) {
      byte[] bytes = read(pe, cardOffset(round), CARD_BYTES);
      // Or a later notice may have been written over it meanwhile.
      if (round(pe) == round) {
        return Optional.of(decode(bytes));
      }
    }
    return Optional.empty();
  }

  private long round(int pe) throws IOException {
    return ByteBuffer.wrap(read(pe, ROUND, 8)).getLong();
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

  /**
   * Waiting fails on an interrupt, which would leave the file behind. So it waits only for another
   * PE, which is then there to remove it.
   */
  private FileLock lock(long position) throws IOException {
    FileLock free = file.getChannel().tryLock(position, 1, false);
    return free != null ? free : file.getChannel().lock(position, 1, false);
  }

  private @Nullable FileLock tryLock(int pe, long lock, boolean shared) throws IOException {
    try {
      return file.getChannel().tryLock(pe * SLOT_BYTES + lock, 1, shared);
    } catch (OverlappingFileLockException e) {
      return null; // That PE lives in this JVM.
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
