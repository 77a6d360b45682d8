package io.jshmem.consensus.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.support.PrivateFiles;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps segments and snapshots as files in the folder where the PEs meet, which may be all that
 * their containers share. Other users may write there, so it accepts only this user's private
 * files.
 */
final class SegmentFiles implements SegmentStore {
  private static final Parameter<Optional<Path>> MEETING_FOLDER =
      Parameter.path("bootstrap.local.directory", "");
  private static final List<Path> HOST_FOLDERS = List.of(Path.of("/dev/shm"), Path.of("/tmp"));
  private static final int ZEROS = 64 << 10;
  private static final String NUMBER = "-(\\p{XDigit}{1,16})";
  private static final Pattern SEGMENT_FILE = Pattern.compile(NUMBER.repeat(3) + "\\.log");
  private static final Pattern SNAPSHOT_FILE = Pattern.compile(NUMBER.repeat(5) + "\\.snapshot");

  private final Job job;
  private final int user;
  private final String stem;

  private final Optional<Path> chosen;

  /** Where the log may be, the best first. */
  private final List<Path> folders;

  private final Path request;

  /** The folder of the log, once this PE has seen it. The log never moves to another. */
  private @Nullable Path folder;

  SegmentFiles(Job job) throws IOException {
    this.job = job;
    this.user = PrivateFiles.userId();
    // Any number of jobs of one PE may have the same name.
    String identity = job.size() == 1 ? PrivateFiles.randomText() : user + "\0" + job.name();
    this.stem = "jshmem-" + UUID.nameUUIDFromBytes(identity.getBytes(UTF_8));

    this.chosen = job.get(MEETING_FOLDER);
    this.folders =
        chosen.isPresent() && keepsFilesPrivate(chosen.get())
            ? List.of(chosen.get())
            : HOST_FOLDERS.stream().filter(Files::isWritable).toList();
    if (folders.isEmpty()) {
      throw new AccessDeniedException(HOST_FOLDERS.toString());
    }
    this.request = folders.getFirst().resolve(stem + ".request");
    job.temporary(request);
  }

  @Override
  public MemorySegment create(SegmentName name, long bytes, Arena arena) throws IOException {
    if (folder == null) {
      folder = folderFor(bytes);
    }
    Path file = createIn(folder, fileName(name));
    try (FileChannel channel = FileChannel.open(file, READ, WRITE, NOFOLLOW_LINKS)) {
      if (keyIfPrivate(file).isEmpty()) {
        throw new NoSuchFileException(file.toString());
      }
      // Write through the file, so that a full file system gives an exception and not a crash.
      ByteBuffer zeros = ByteBuffer.allocate(ZEROS);
      for (long left = bytes; left > 0; ) {
        left -= channel.write(zeros.clear().limit((int) Math.min(left, ZEROS)));
      }
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    } catch (IOException e) {
      unlink(name);
      throw new IOException(file + ": " + e, e);
    }
  }

  @Override
  public Optional<MemorySegment> open(SegmentName name, Arena arena) throws IOException {
    for (Path candidate : folders) {
      Path file = candidate.resolve(fileName(name));
      Optional<Object> key = keyIfPrivate(file);
      if (key.isEmpty()) {
        continue;
      }
      try (FileChannel channel = FileChannel.open(file, READ, WRITE, NOFOLLOW_LINKS)) {
        // Check again, as another user may have taken the name in between.
        if (key.equals(keyIfPrivate(file))) {
          folder = candidate;
          return Optional.of(channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size(), arena));
        }
      } catch (NoSuchFileException unlinked) {
        return Optional.empty();
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean exists(SegmentName name) throws IOException {
    return folder != null && keyIfPrivate(folder.resolve(fileName(name))).isPresent();
  }

  @Override
  public List<SegmentName> list() {
    List<SegmentName> names = new ArrayList<>();
    for (Path candidate : folder == null ? folders : List.of(folder)) {
      matches(candidate, SEGMENT_FILE).forEach(parts -> names.add(segmentName(parts)));
    }
    return names;
  }

  @Override
  public Map<SnapshotName, Long> snapshots() {
    Map<SnapshotName, Long> sizes = new HashMap<>();
    for (Path candidate : folders) {
      for (Matcher parts : matches(candidate, SNAPSHOT_FILE)) {
        SnapshotName name =
            new SnapshotName(segmentName(parts), number(parts, 4), number(parts, 5));
        sizes.put(name, candidate.resolve(fileName(name)).toFile().length());
      }
    }
    return sizes;
  }

  @Override
  public void create(SnapshotName name, long bytes) throws IOException {
    createIn(folderFor(bytes), fileName(name));
  }

  @Override
  public void append(SnapshotName name, byte[] bytes) throws IOException {
    Files.write(find(name), bytes, APPEND, NOFOLLOW_LINKS);
  }

  @Override
  public void rename(SnapshotName from, SnapshotName to) throws IOException {
    Path file = find(from);
    Files.move(file, announced(file.resolveSibling(fileName(to))), StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public byte[] read(SnapshotName name, long offset, int length) throws IOException {
    try (DataInputStream in =
        new DataInputStream(Files.newInputStream(find(name), NOFOLLOW_LINKS))) {
      byte[] bytes = new byte[length];
      in.skipNBytes(offset);
      in.readFully(bytes);
      return bytes;
    }
  }

  @Override
  public void unlink(SnapshotName name) throws IOException {
    for (Path candidate : folders) {
      deleteIfOwn(candidate.resolve(fileName(name)));
    }
  }

  @Override
  public long room() {
    return room(folder == null ? folders.getFirst() : folder);
  }

  @Override
  public void unlink(SegmentName name) throws IOException {
    for (Path candidate : folders) {
      deleteIfOwn(candidate.resolve(fileName(name)));
    }
  }

  @Override
  public void setRequested(boolean requested) throws IOException {
    if (!requested) {
      deleteIfOwn(request);
      return;
    }
    try {
      createPrivate(request);
    } catch (FileAlreadyExistsException e) {
      // Raised already.
    }
  }

  /** Another user's file counts too: all that it can do is to keep a private file named. */
  @Override
  public boolean isRequested() {
    return Files.exists(request, NOFOLLOW_LINKS);
  }

  private String fileName(SegmentName name) {
    return prefix(name) + ".log";
  }

  private String fileName(SnapshotName name) {
    return prefix(name.segment())
        + "-"
        + Long.toHexString(name.index())
        + "-"
        + Long.toHexString(name.author())
        + ".snapshot";
  }

  private String prefix(SegmentName name) {
    return String.join(
        "-",
        stem,
        Long.toHexString(name.log()),
        Long.toHexString(name.generation()),
        Long.toHexString(name.id()));
  }

  private List<Matcher> matches(Path candidate, Pattern suffix) {
    return Stream.ofNullable(candidate.toFile().list((_, file) -> file.startsWith(stem)))
        .flatMap(Arrays::stream)
        .map(file -> suffix.matcher(file.substring(stem.length())))
        .filter(Matcher::matches)
        .toList();
  }

  private Path find(SnapshotName name) throws IOException {
    for (Path candidate : folders) {
      Path file = candidate.resolve(fileName(name));
      if (keyIfPrivate(file).isPresent()) {
        return file;
      }
    }
    throw new NoSuchFileException(fileName(name));
  }

  /** A file and its successor must fit. */
  private Path folderFor(long bytes) {
    return folders.stream()
        .filter(any -> room(any) >= 2 * bytes)
        .findFirst()
        .orElse(folders.getFirst());
  }

  private Path createIn(Path place, String name) throws IOException {
    Path file = announced(place.resolve(name));
    createPrivate(file);
    return file;
  }

  /** The launcher removes its own folder whole, so files in that need not be announced. */
  private Path announced(Path file) {
    if (!chosen.equals(Optional.ofNullable(file.getParent()))) {
      job.temporary(file);
    }
    return file;
  }

  private boolean keepsFilesPrivate(Path candidate) throws IOException {
    Path probe = candidate.resolve("jshmem-" + PrivateFiles.randomText() + ".probe");
    job.temporary(probe);
    createPrivate(probe);
    try {
      // If the probe is gone, somebody is emptying the folder, which does not make it unsafe.
      return keyIfPrivate(probe).isPresent() || Files.notExists(probe);
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  private void deleteIfOwn(Path file) throws IOException {
    if (keyIfPrivate(file).isPresent()) {
      Files.deleteIfExists(file);
    }
  }

  /** Returns a file's identity, if it is private. */
  private Optional<Object> keyIfPrivate(Path file) throws IOException {
    return PrivateFiles.attributes(file)
        .filter(found -> found.isPrivateTo(user))
        .map(PrivateFiles.Attributes::key);
  }

  private static void createPrivate(Path file) throws IOException {
    PrivateFiles.createFolder(requireNonNull(file.getParent()));
    PrivateFiles.createFile(file);
  }

  /** A tmpfs with no limit reports no size at all. */
  private static long room(Path candidate) {
    return candidate.toFile().getTotalSpace() == 0
        ? Long.MAX_VALUE / 2
        : candidate.toFile().getUsableSpace();
  }

  private static SegmentName segmentName(Matcher parts) {
    return new SegmentName(number(parts, 1), number(parts, 2), number(parts, 3));
  }

  private static long number(Matcher parts, int group) {
    return Long.parseUnsignedLong(parts.group(group), 16);
  }
}
