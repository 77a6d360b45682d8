package io.jshmem.consensus.host;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Segments on the Java heap. A test can act before each call, as if the caller were paused. */
final class MemoryStore implements SegmentStore {
  final Map<SegmentName, MemorySegment> named = new HashMap<>();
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
}
