package io.jshmem.job;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.jshmem.Heap;
import io.jshmem.Part;
import io.jshmem.ShmemException;
import io.jshmem.StartupException;
import io.jshmem.internal.BackupFile;
import io.jshmem.names.Entry;
import io.jshmem.names.EntryType;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.lock.Locks;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.PrivateFiles;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes a {@link BackupFile}, and creates the named objects of one that was restored. They are the
 * job's size and the number of arrays, and then each object's name, type and length, and its parts.
 */
final class Backups {
  private static final int PIECE_BYTES = 1 << 20;

  private interface Transfer {
    void move(Part part, long index, byte[] piece) throws IOException;
  }

  private final ConfiguredJob job;
  private final ProgramObjects objects;

  Backups(ConfiguredJob job, ProgramObjects objects) {
    this.job = job;
    this.objects = objects;
  }

  /** Returns the file of a restore, if this PE's store has one. */
  static Optional<Path> restoredNames(Job job) {
    return job.get(Parameters.STORE)
        .map(folder -> folder.resolve(BackupFile.RESTORED_NAMES))
        .filter(Files::exists);
  }

  /** The file gets its name only once it is whole and on the disk. */
  void write(Path file) {
    if (Files.exists(file, NOFOLLOW_LINKS)) {
      throw new ShmemException(file + " exists already; give a new name");
    }
    if (!Files.isDirectory(file.resolveSibling("."))) {
      throw new ShmemException("cannot write " + file + ": its folder does not exist");
    }
    Path draft = file.resolveSibling(".jshmem-" + PrivateFiles.randomText() + ".backup");
    try {
      PrivateFiles.createFile(draft);
      try (FileOutputStream disk = new FileOutputStream(draft.toFile());
          ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(disk, 1 << 16))) {
        zip.setLevel(Deflater.NO_COMPRESSION);
        // The parts of an open job's arrays belong to numbers that mean nothing in the next run.
        List<Entry> named = job.isOpen() ? List.of() : objects.names.entries();
        if (!named.isEmpty()) {
          zip.putNextEntry(new ZipEntry(BackupFile.RESTORED_NAMES));
          writeNames(named, new DataOutputStream(zip));
        }
        zip.putNextEntry(new ZipEntry(BackupFile.RESTORED_OBJECTS));
        objects.replicated.writeCopy(zip, objects.names.reserveTokens() + Locks.TOKEN_RANGE);
        zip.finish();
        zip.flush();
        disk.getFD().sync();
      }
      Files.move(draft, file);
    } catch (IOException e) {
      throw new ShmemException("cannot write " + file + ": " + e, e);
    } finally {
      var _ = draft.toFile().delete();
    }
  }

  /**
   * Creates the named objects of a restore, in a job whose programs have not begun. After a crash
   * the next start does it again.
   */
  void restoreNames() {
    Path file = restoredNames(job).orElse(null);
    if (file == null) {
      return;
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      int size = in.readInt();
      int arrays = in.readInt();
      if (!job.isOpen() && size == job.size()) {
        readNames(in);
      } else if (arrays > 0) {
        job.log(
            System.Logger.Level.WARNING,
            "the backup's named arrays need job.size="
                + size
                + ", so this job starts without them; to get them, restore into a new folder and start with that size");
      }
    } catch (NoSuchFileException removed) {
      // Another member of an open job has found it first.
    } catch (IOException e) {
      throw new StartupException("cannot restore " + file + ": " + e, e);
    }
  }

  void removeRestoredNames() {
    try {
      for (Path file : restoredNames(job).stream().toList()) {
        Files.deleteIfExists(file);
        // If it came back after a power cut, it would undo all writes since.
        try (FileChannel folder = FileChannel.open(file.toAbsolutePath().getParent())) {
          folder.force(true);
        }
      }
    } catch (IOException e) {
      throw new StartupException("cannot finish the restore: " + e, e);
    }
  }

  private void writeNames(List<Entry> named, DataOutputStream out) throws IOException {
    out.writeInt(job.size());
    out.writeInt((int) named.stream().filter(entry -> !entry.isLock()).count());
    out.writeInt(named.size());
    for (Entry entry : named) {
      out.writeUTF(entry.name());
      out.writeUTF(entry.type().name());
      out.writeLong(entry.length());
      transfer(
          entry,
          (part, index, piece) -> {
            part.get(index, MemorySegment.ofArray(piece));
            out.write(piece);
          });
    }
  }

  private void readNames(DataInputStream in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      transfer(
          Entry.wanted(in.readUTF(), EntryType.valueOf(in.readUTF()), in.readLong()),
          (part, index, piece) -> {
            in.readFully(piece);
            part.put(index, MemorySegment.ofArray(piece));
          });
    }
    objects.heap.force();
  }

  private void transfer(Entry entry, Transfer transfer) throws IOException {
    Heap heap = objects.heap;
    String name = entry.name();
    IntFunction<Part> parts =
        switch (entry.type()) {
          case BYTE -> heap.bytes(name, entry.length())::at;
          case SHORT -> heap.shorts(name, entry.length())::at;
          case INT -> heap.ints(name, entry.length())::at;
          case LONG -> heap.longs(name, entry.length())::at;
          case FLOAT -> heap.floats(name, entry.length())::at;
          case DOUBLE -> heap.doubles(name, entry.length())::at;
          case LOCK -> {
            var _ = heap.lock(name);
            yield _ -> {
              throw new IllegalStateException("a lock has no parts");
            };
          }
        };
    long bytes = entry.bytes(0);
    for (int pe = 0; pe < job.size(); pe++) {
      for (long done = 0; done < bytes; done += PIECE_BYTES) {
        transfer.move(
            parts.apply(pe),
            done / (bytes / entry.length()),
            new byte[(int) Math.min(PIECE_BYTES, bytes - done)]);
      }
    }
  }
}
