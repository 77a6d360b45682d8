package io.jshmem.spi.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** Creates and recognises one user's private files, in a folder to which other users can write. */
public final class PrivateFiles {
  /**
   * What has a name at one moment.
   *
   * @param key tells the file from a later one of the same name
   */
  public record Attributes(Object key, boolean isRegular, int owner, int links, int mode) {
    /** A file with a second link could be any file of this user's that another user linked here. */
    public boolean belongsTo(int user) {
      return isRegular && owner == user && links == 1;
    }

    /** Returns whether it belongs to a user, and no other has access. */
    public boolean isPrivateTo(int user) {
      return belongsTo(user) && (mode & 0b000_111_111) == 0;
    }
  }

  private PrivateFiles() {}

  /**
   * Returns the id of this process's user. The name would not do: a container's user may have none,
   * and a property can set it.
   */
  public static int userId() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
        .filter(line -> line.startsWith("Uid:"))
        .mapToInt(line -> Integer.parseUnsignedInt(line.substring(line.lastIndexOf('\t') + 1)))
        .findFirst()
        .orElseThrow();
  }

  /** Returns random hexadecimal digits for a file's name. */
  public static String randomText() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  /** Creates a private folder and its parents, as far as they are missing. */
  public static void createFolder(Path folder) throws IOException {
    Files.createDirectories(folder, permissions("rwx------"));
  }

  /** Creates a private file, or throws if the name is taken. */
  public static void createFile(Path file) throws IOException {
    Files.createFile(file, permissions("rw-------"));
  }

  /** Returns nothing if the path is missing or out of reach. It follows no symbolic link. */
  public static Optional<Attributes> attributes(Path path) throws IOException {
    try {
      Map<String, Object> found =
          Files.readAttributes(
              path, "unix:uid,mode,nlink,isRegularFile,fileKey", LinkOption.NOFOLLOW_LINKS);
      return Optional.of(
          new Attributes(
              requireNonNull(found.get("fileKey")),
              (Boolean) requireNonNull(found.get("isRegularFile")),
              (Integer) requireNonNull(found.get("uid")),
              (Integer) requireNonNull(found.get("nlink")),
              (Integer) requireNonNull(found.get("mode"))));
    } catch (NoSuchFileException | AccessDeniedException e) {
      return Optional.empty();
    }
  }

  private static FileAttribute<?> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }
}
