package io.jshmem.bootstrap.local;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Job;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Finds or creates the file in which the PEs of one user's job meet. All users can write to its
 * folder and can guess its name, so only a private file of this user counts. If anything else has
 * the name, the file gets a random suffix, and the job uses the first such file in name order.
 */
final class FileLocator {
  /**
   * The same for every process of a host. The first is also shared by services that have a private
   * /tmp, and always has record locks.
   */
  static final List<Path> HOST_FOLDERS = List.of(Path.of("/dev/shm"), Path.of("/tmp"));

  private static final String EXTENSION = ".roster";
  private static final String SUFFIX = "-\\p{XDigit}+\\" + EXTENSION;

  /** A PE writes to at most three pages of its slot. */
  private static final long BYTES_PER_PE = 3 * 4096;

  /** A path, and the inode that tells the file from a later one of the same name. */
  record FileId(Path path, Object key) {
    boolean hasName() throws IOException {
      return attributes(path).filter(found -> key.equals(found.get("fileKey"))).isPresent();
    }
  }

  private final Job job;
  private final int user;
  private final List<Path> folders;
  private final String prefix;

  /** The scope keeps apart jobs of one name that were to meet in different folders. */
  FileLocator(Job job, List<Path> folders, String scope) throws IOException {
    this.job = job;
    this.user = userId();
    this.folders = folders;
    // The names are users' text, and may hold anything that a path cannot.
    this.prefix =
        "jshmem-" + UUID.nameUUIDFromBytes((user + scope + "\0" + job.name()).getBytes(UTF_8));
  }

  /**
   * Returns a locator for the folder that the user or the launcher has chosen. If its file system
   * has no record locks or no private files, every PE falls back to {@link #HOST_FOLDERS}.
   */
  static FileLocator in(Job job, Path folder) throws IOException {
    FileLocator chosen = new FileLocator(job, List.of(folder), "");
    return chosen.supportsLocksAndPrivateFiles(folder)
        ? chosen
        : new FileLocator(job, HOST_FOLDERS, folder.toRealPath().toString());
  }

  /** Returns the job's file, if it has one. */
  Optional<FileId> find() throws IOException {
    for (Path folder : folders) {
      Optional<FileId> usual = ifPrivate(folder.resolve(prefix + EXTENSION));
      if (usual.isPresent()) {
        return usual;
      }
      for (String name : suffixedNames(folder)) {
        Optional<FileId> suffixed = ifPrivate(folder.resolve(name));
        if (suffixed.isPresent()) {
          return suffixed;
        }
      }
    }
    return Optional.empty();
  }

  FileId findOrCreate() throws IOException {
    for (Optional<FileId> found = find(); ; found = find()) {
      if (found.isPresent()) {
        job.temporary(found.get().path);
        return found.get();
      }
      Path folder = folders.stream().filter(this::hasRoom).findFirst().orElse(folders.getFirst());
      Path usual = folder.resolve(prefix + EXTENSION);
      if (!create(usual) && ifPrivate(usual).isEmpty() && attributes(usual).isPresent()) {
        create(folder.resolve(prefix + "-" + randomText() + EXTENSION));
      }
    }
  }

  /** Opens a file that was found, or returns nothing if it has been unlinked since. */
  Optional<RandomAccessFile> open(FileId found) throws IOException {
    RandomAccessFile file;
    try {
      file = new RandomAccessFile(found.path.toFile(), "rw");
    } catch (IOException e) {
      if (found.hasName()) {
        throw e;
      }
      return Optional.empty();
    }
    if (ifPrivate(found.path).equals(Optional.of(found))) {
      return Optional.of(file);
    }
    file.close();
    // Opening creates a file that is missing, and not as a private one.
    if (attributes(found.path).filter(made -> isOwn(made) && !isPrivate(made)).isPresent()) {
      Files.deleteIfExists(found.path);
    }
    return Optional.empty();
  }

  @Override
  public String toString() {
    return folders.getFirst().toString();
  }

  private boolean supportsLocksAndPrivateFiles(Path folder) throws IOException {
    Path probe = folder.resolve("jshmem-" + randomText() + ".probe");
    job.temporary(probe);
    Files.createDirectories(folder, permissions("rwx------"));
    Files.createFile(probe, permissions("rw-------"));
    try (RandomAccessFile file = new RandomAccessFile(probe.toFile(), "rw")) {
      return file.getChannel().tryLock() != null && ifPrivate(probe).isPresent();
    } catch (IOException noLocks) {
      return false;
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  /** Returns false if the name is taken. */
  private boolean create(Path path) throws IOException {
    job.temporary(path);
    Files.createDirectories(requireNonNull(path.getParent()), permissions("rwx------"));
    try {
      Files.createFile(path, permissions("rw-------"));
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    if (attributes(path).filter(made -> !isPrivate(made)).isPresent() && path.toFile().delete()) {
      throw new IOException("its file system does not keep a file to its owner");
    }
    return true;
  }

  private boolean hasRoom(Path folder) {
    File space = folder.toFile();
    // A tmpfs with no limit reports no size at all.
    return Files.isWritable(folder)
        && (space.getTotalSpace() == 0 || space.getUsableSpace() >= BYTES_PER_PE * job.size());
  }

  private List<String> suffixedNames(Path folder) {
    return Stream.ofNullable(folder.toFile().list())
        .flatMap(Arrays::stream)
        .filter(name -> name.startsWith(prefix) && name.substring(prefix.length()).matches(SUFFIX))
        .sorted()
        .toList();
  }

  private Optional<FileId> ifPrivate(Path path) throws IOException {
    return attributes(path)
        .filter(this::isPrivate)
        .map(found -> new FileId(path, requireNonNull(found.get("fileKey"))));
  }

  private boolean isPrivate(Map<String, Object> file) {
    return isOwn(file) && ((Integer) requireNonNull(file.get("mode")) & 0b000_111_111) == 0;
  }

  /** A file with a second link could be any file of this user's that another user linked here. */
  private boolean isOwn(Map<String, Object> file) {
    return Boolean.TRUE.equals(file.get("isRegularFile"))
        && Integer.valueOf(user).equals(file.get("uid"))
        && Integer.valueOf(1).equals(file.get("nlink"));
  }

  private static Optional<Map<String, Object>> attributes(Path path) throws IOException {
    try {
      return Optional.of(
          Files.readAttributes(
              path, "unix:uid,mode,nlink,isRegularFile,fileKey", LinkOption.NOFOLLOW_LINKS));
    } catch (NoSuchFileException | AccessDeniedException e) {
      return Optional.empty();
    }
  }

  /** The user's name would not do: a container's user may have none, and a property can set it. */
  private static int userId() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
        .filter(line -> line.startsWith("Uid:"))
        .mapToInt(line -> Integer.parseUnsignedInt(line.substring(line.lastIndexOf('\t') + 1)))
        .findFirst()
        .orElseThrow();
  }

  private static FileAttribute<?> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }

  private static String randomText() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}
