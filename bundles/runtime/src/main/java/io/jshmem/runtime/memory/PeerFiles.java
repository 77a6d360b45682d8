package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.StreamSupport;

/**
 * The files behind a same-host peer's region.
 *
 * @param data the file of its named part, if there is a store
 */
record PeerFiles(Path heap, Optional<Path> data) {
  /** Returns the peer info by which same-host peers find a PE's files. */
  static Map<String, String> info(RegionFile region, Optional<Path> data) throws IOException {
    Map<String, String> info = new HashMap<>();
    info.put("path", region.path().toString());
    info.put("token", Long.toString(region.token()));
    info.put("pid", Long.toString(ProcessHandle.current().pid()));
    if (data.isPresent()) {
      info.put("data", data.get().toString());
      info.put("data file", identity(data.get()));
    }
    return info;
  }

  /** Returns peer info that leads to this process's descriptor of a heap. */
  static Map<String, String> heldHere(Map<String, String> info) {
    return Map.of(
        "path",
        requireNonNull(info.get("path")),
        "token",
        requireNonNull(info.get("token")),
        "pid",
        Long.toString(ProcessHandle.current().pid()));
  }

  /**
   * Finds a PE's files, if this process can open them and they hold the PE's token. Host names
   * prove nothing in containers.
   *
   * @param isUnlinked whether the heap file has been unlinked, and must be found among the
   *     descriptors of its process
   */
  static Optional<PeerFiles> find(Map<String, String> info, RegionLayout layout, boolean isUnlinked)
      throws IOException {
    Path named = Path.of(info.get("path"));
    Optional<Path> data = Optional.ofNullable(info.get("data")).map(Path::of);
    try {
      Optional<Path> heap =
          isUnlinked
              ? descriptorOf(requireNonNull(info.get("pid")), named).or(() -> ownDescriptor(info))
              : Optional.of(named)
                  .filter(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS));
      boolean isAccessible =
          heap.isPresent()
              && holdsToken(heap.get(), Long.parseLong(info.get("token")), layout)
              && (data.isEmpty()
                  || (Files.isWritable(data.get())
                      && identity(data.get()).equals(info.get("data file"))));
      return heap.filter(_ -> isAccessible).map(path -> new PeerFiles(path, data));
    } catch (NoSuchFileException | AccessDeniedException e) {
      return Optional.empty();
    }
  }

  MemorySegment map(RegionLayout layout, Arena arena) throws IOException {
    try (FileChannel channel =
        FileChannel.open(heap, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MemorySegment region = channel.map(FileChannel.MapMode.READ_WRITE, 0, layout.bytes(), arena);
      mapData(region, layout);
      return region;
    }
  }

  /**
   * Maps these files over an earlier incarnation's, so that a late access hits one or the other and
   * never an unmapped page.
   */
  void mapOver(MemorySegment region, RegionLayout layout) throws IOException {
    Descriptors.mapOver(data.isPresent() ? region.asSlice(0, layout.namedStart()) : region, heap);
    mapData(region, layout);
  }

  void mapData(MemorySegment region, RegionLayout layout) throws IOException {
    if (data.isPresent() && layout.namedBytes() > 0) {
      Descriptors.mapOver(region.asSlice(layout.namedStart()), data.get());
    }
  }

  /** Returns a key that is equal for two paths exactly if they lead to the same file. */
  private static String identity(Path path) throws IOException {
    return String.valueOf(Files.readAttributes(path, BasicFileAttributes.class).fileKey());
  }

  private static boolean holdsToken(Path path, long token, RegionLayout layout) throws IOException {
    try (FileChannel channel =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer found = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
      channel.read(found, RegionLayout.TOKEN);
      // The named part may be larger or smaller, while a rolling restart raises it.
      return found.getLong(0) == token && channel.size() >= layout.namedStart();
    }
  }

  /** Returns this process's descriptor of a heap, which another process may have passed to it. */
  static Optional<Path> ownDescriptor(Map<String, String> info) {
    return descriptorOf("self", Path.of(info.get("path")));
  }

  private static Optional<Path> descriptorOf(String pid, Path file) {
    try (DirectoryStream<Path> descriptors =
        Files.newDirectoryStream(Path.of("/proc/" + pid + "/fd"))) {
      return StreamSupport.stream(descriptors.spliterator(), false)
          .filter(descriptor -> leadsTo(descriptor, file))
          .findFirst();
    } catch (NoSuchFileException
        | AccessDeniedException
        | DirectoryIteratorException inaccessible) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.readSymbolicLink(descriptor).toString().contains("/" + file.getFileName());
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }
}
