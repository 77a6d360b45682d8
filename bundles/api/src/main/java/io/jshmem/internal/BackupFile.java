package io.jshmem.internal;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * What {@code jshmem backup} writes: a zip file with the files that a job's next start finds in its
 * store, and takes its objects from.
 */
public final class BackupFile {
  /** The replicated objects. */
  public static final String RESTORED_OBJECTS = "restored.objects";

  /** The named arrays and locks, if there are any. */
  public static final String RESTORED_NAMES = "restored.names";

  private BackupFile() {}

  /** Unpacks a backup into a folder that is empty or new. If that fails, the folder stays empty. */
  public static void restore(Path backup, Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(backup.toFile())) {
      if (zip.getEntry(RESTORED_OBJECTS) == null) {
        throw new ZipException("it has no " + RESTORED_OBJECTS);
      }
      Files.createDirectories(folder, permissions("rwx------"));
      try (Stream<Path> files = Files.list(folder)) {
        if (files.anyMatch(file -> !file.endsWith("lost+found"))) {
          throw new DirectoryNotEmptyException(folder.toString());
        }
      }
      List<String> names =
          Stream.of(RESTORED_NAMES, RESTORED_OBJECTS)
              .filter(name -> zip.getEntry(name) != null)
              .toList();
      try {
        for (String name : names) {
          unpack(zip, zip.getEntry(name), folder.resolve(name + ".new"));
        }
        for (String name : names) {
          Files.move(folder.resolve(name + ".new"), folder.resolve(name));
        }
      } finally {
        for (String name : names) {
          Files.deleteIfExists(folder.resolve(name + ".new"));
        }
      }
    }
  }

  private static void unpack(ZipFile zip, ZipEntry entry, Path file) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        FileOutputStream out =
            new FileOutputStream(Files.createFile(file, permissions("rw-------")).toFile())) {
      in.transferTo(out);
      out.getFD().sync();
      if (in.getChecksum().getValue() != entry.getCrc()) {
        throw new ZipException(entry.getName() + " has a wrong checksum");
      }
    }
  }

  private static FileAttribute<?> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }
}
