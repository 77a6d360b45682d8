package io.jshmem.consensus.host;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Segments on the Java heap. A test can act before each call, as if the caller were paused. */
final class MemoryStore implements SegmentStore {
  final Map<SegmentName, MemorySegment> named = new HashMap<>();
  final Map<SnapshotName, ByteArrayOutputStream> snapshots = new HashMap<>();
  Runnable beforeCall = () -> {};
  boolean isFull;
  boolean requested;

  @Override
  public MemorySegment create(SegmentName name, long bytes, Arena arena) throws IOException {
    if (isFull) {
      throw new IOException("No space left on device");
    }
    MemorySegment memory = MemorySegment.ofArray(new long[(int) (bytes / Long.BYTES)]);
    named.put(name, memory);
    beforeCall.run();
    return memory;
  }

  @Override
  public Optional<MemorySegment> open(SegmentName name, Arena arena) {
    beforeCall.run();
    return Optional.ofNullable(named.get(name));
  }

  @Override
  public boolean exists(SegmentName name) {
    beforeCall.run();
    return named.containsKey(name);
  }

  @Override
  public List<SegmentName> list() {
    beforeCall.run();
    return List.copyOf(named.keySet());
  }

  @Override
  public void unlink(SegmentName name) {
    beforeCall.run();
    named.remove(name);
  }

  @Override
  public void setRequested(boolean raised) {
    requested = raised;
  }

  @Override
  public boolean isRequested() {
    return requested;
  }

  @Override
  public Map<SnapshotName, Long> snapshots() {
    beforeCall.run();
    Map<SnapshotName, Long> sizes = new LinkedHashMap<>();
    snapshots.forEach((name, bytes) -> sizes.put(name, (long) bytes.size()));
    return sizes;
  }

  @Override
  public void create(SnapshotName name, long bytes) throws IOException {
    if (isFull) {
      throw new IOException("No space left on device");
    }
    snapshots.put(name, new ByteArrayOutputStream());
  }

  @Override
  public void append(SnapshotName name, byte[] bytes) throws IOException {
    find(name).writeBytes(bytes);
  }

  @Override
  public void rename(SnapshotName from, SnapshotName to) throws IOException {
    snapshots.put(to, find(from));
    snapshots.remove(from);
  }

  @Override
  public byte[] read(SnapshotName name, long offset, int length) throws IOException {
    return Arrays.copyOfRange(find(name).toByteArray(), (int) offset, (int) offset + length);
  }

  @Override
  public void unlink(SnapshotName name) {
    snapshots.remove(name);
  }

  @Override
  public long room() {
    return 1L << 40;
  }

  private ByteArrayOutputStream find(SnapshotName name) throws IOException {
    beforeCall.run();
    if (!snapshots.containsKey(name)) {
      throw new NoSuchFileException(name.toString());
    }
    return snapshots.get(name);
  }
}
