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
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  private static final long ROUND = 16;
  private static final long CARDS = 24;
  private static final int CARD_BYTES = 32_000;
  private static final long SLOT_BYTES = 65_536;

  /**
   * Within a JVM even shared locks clash, so one PE's test of a slot would look to another like its
   * owner.
   */
  private static final Object TESTING = new Object();

  // Not a channel for the reads and writes: an interrupt would close that, and drop the locks.
  private final RandomAccessFile file;
  private final int me;

  /** Held, because the JVM forgets a lock that is collected, and would let this process test it. */
  private final List<FileLock> locks = new ArrayList<>();

  private Roster(RandomAccessFile file, int me) {
    this.file = file;
    this.me = me;
  }

  static Roster enter(Path path, Job job) throws IOException {
    try {
      Files.createFile(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (FileAlreadyExistsException e) {
      requireOwn(path);
    }
    Roster roster = new Roster(new RandomAccessFile(path.toFile(), "rw"), job.pe());
    try {
      roster.claim(job);
      return roster;
    } catch (IOException | RuntimeException e) {
      roster.close();
      throw e;
    }
  }

  /** The name is predictable and the folder shared, so another user could have planted the file. */
  private static void requireOwn(Path path) throws IOException {
    Path probe = Files.createTempFile(requireNonNull(path.getParent()), "jshmem-", ".probe");
    try {
      PosixFileAttributes found =
          Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      if (!found.isRegularFile() || !found.owner().equals(Files.getOwner(probe))) {
        throw new IOException("it is not a plain file of this user");
      }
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
    synchronized (TESTING) {
      locks.add(file.getChannel().lock(me * SLOT_BYTES + PRESENCE_LOCK, 1, false));
    }
  }

  void withdraw() throws IOException {
    locks.getLast().release();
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
    if (ByteBuffer.wrap(read(pe, ROUND, 8)).getLong() < round) {
      return Optional.empty();
    }
    DataInputStream in =
        new DataInputStream(new ByteArrayInputStream(read(pe, cardOffset(round), CARD_BYTES)));
    Map<String, String> card = new LinkedHashMap<>();
    for (int entries = in.readInt(); entries > 0; entries--) {
      card.put(in.readUTF(), in.readUTF());
    }
    return Optional.of(card);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static long cardOffset(long round) {
    return CARDS + round % 2 * CARD_BYTES;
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
