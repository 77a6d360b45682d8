package io.jshmem.bootstrap.local;

import static io.jshmem.spi.support.PrivateFiles.attributes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Job;
import io.jshmem.spi.support.PrivateFiles;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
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

  private static final String EXTENSION = ".rendezvous";
  private static final String SUFFIX = "-\\p{XDigit}+\\" + EXTENSION;

  /** A PE writes to at most three pages of its slot. */
  private static final long BYTES_PER_PE = 3 * 4096;

  /** A path, and the inode that tells the file from a later one of the same name. */
  record FileId(Path path, Object key) {
    boolean hasName() throws IOException {
      return attributes(path).filter(found -> key.equals(found.key())).isPresent();
    }
  }

  private final Job job;
  private final int user;
  private final List<Path> folders;
  private final String prefix;

  /** The scope keeps apart jobs of one name that were to meet in different folders. */
  FileLocator(Job job, List<Path> folders, String scope) throws IOException {
    this.job = job;
    this.user = PrivateFiles.userId();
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
    while (true) {
      Optional<FileId> found = find();
      if (found.isPresent()) {
        job.temporary(found.get().path);
        return found.get();
      }
      Path folder = folders.stream().filter(this::hasRoom).findFirst().orElse(folders.getFirst());
      Path usual = folder.resolve(prefix + EXTENSION);
      if (!create(usual) && ifPrivate(usual).isEmpty() && attributes(usual).isPresent()) {
        create(folder.resolve(prefix + "-" + PrivateFiles.randomText() + EXTENSION));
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
    if (attributes(found.path)
        .filter(made -> made.belongsTo(user) && !made.isPrivateTo(user))
        .isPresent()) {
      Files.deleteIfExists(found.path);
    }
    return Optional.empty();
  }

  @Override
  public String toString() {
    return folders.getFirst().toString();
  }

  private boolean supportsLocksAndPrivateFiles(Path folder) throws IOException {
    Path probe = folder.resolve("jshmem-" + PrivateFiles.randomText() + ".probe");
    job.temporary(probe);
    PrivateFiles.createFolder(folder);
    PrivateFiles.createFile(probe);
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
    PrivateFiles.createFolder(requireNonNull(path.getParent()));
    try {
      PrivateFiles.createFile(path);
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    if (attributes(path).filter(made -> !made.isPrivateTo(user)).isPresent()
        && path.toFile().delete()) {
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
        .filter(found -> found.isPrivateTo(user))
        .map(found -> new FileId(path, found.key()));
  }
}
