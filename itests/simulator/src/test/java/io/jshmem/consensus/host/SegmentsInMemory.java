package io.jshmem.consensus.host;

import io.jshmem.spi.Consensus;
import io.jshmem.spi.ConsensusComponent.Context;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Lets the simulator run this package's log without files. */
public final class SegmentsInMemory implements SegmentStore {
  private final Map<SegmentName, MemorySegment> segments = new LinkedHashMap<>();
  private final Map<SnapshotName, ByteArrayOutputStream> snapshots = new LinkedHashMap<>();
  private final BooleanSupplier isFull;
  private boolean isRequested;

  public SegmentsInMemory(BooleanSupplier isFull) {
    this.isFull = isFull;
  }

  /** Opens an end of the log. A founder has no contacts. */
  public Consensus openEnd(Context context, LongSupplier clock, List<String> contacts) {
    try {
      return contacts.isEmpty()
          ? HostConsensus.create(context, this, clock)
          : new HostConsensus(context, this, clock, contacts);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public MemorySegment create(SegmentName name, long bytes, Arena arena) throws IOException {
    if (name.generation() > 0 && isFull.getAsBoolean()) {
      throw new IOException("No space left on device");
    }
    segments.put(name, MemorySegment.ofArray(new long[(int) (bytes / Long.BYTES)]));
    return segments.get(name);
  }

  @Override
  public Optional<MemorySegment> open(SegmentName name, Arena arena) {
    return Optional.ofNullable(segments.get(name));
  }

  @Override
  public boolean exists(SegmentName name) {
    return segments.containsKey(name);
  }

  @Override
  public List<SegmentName> list() {
    return List.copyOf(segments.keySet());
  }

  @Override
  public void unlink(SegmentName name) {
    segments.remove(name);
  }

  @Override
  public void setRequested(boolean requested) {
    isRequested = requested;
  }

  @Override
  public boolean isRequested() {
    return isRequested;
  }

  @Override
  public Map<SnapshotName, Long> snapshots() {
    Map<SnapshotName, Long> sizes = new LinkedHashMap<>();
    snapshots.forEach((name, bytes) -> sizes.put(name, (long) bytes.size()));
    return sizes;
  }

  @Override
  public void create(SnapshotName name, long bytes) throws IOException {
    if (isFull.getAsBoolean()) {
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
    return 8
        * HostConsensus.SEGMENT_ROOM; // So little that a member which lags soon needs a snapshot.
  }

  private ByteArrayOutputStream find(SnapshotName name) throws IOException {
    if (!snapshots.containsKey(name)) {
      throw new NoSuchFileException(name.toString());
    }
    return snapshots.get(name);
  }
}
