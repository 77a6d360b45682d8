package io.jshmem.control.routing;

import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.pe.MembershipView;
import io.jshmem.runtime.route.MappedEndpoint;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.IntConsumer;

/** This PE's region as one transport sees it, with the settings under which that was started. */
record TransportRegion(
    LocalPe pe,
    MembershipView membership,
    Job job,
    Regions regions,
    PinnableMemory pinnable,
    Optional<InetAddress> networkAddress,
    IntConsumer onTrouble)
    implements Region {
  @Override
  public MemorySegment memory() {
    return regions.memory();
  }

  @Override
  public Optional<MemorySegment> mapping(int other) {
    return regions.mapping(other);
  }

  @Override
  public void wake(boolean force) {
    wakePeer(memory(), force);
  }

  @Override
  public void wakePeer(MemorySegment mapping, boolean force) {
    new MappedEndpoint(mapping).wake(force);
  }

  @Override
  public Runnable pinPages(AllocationListener listener) {
    return regions.pinPages(listener);
  }

  @Override
  public long pinnableBytes() {
    return pinnable.bytes();
  }

  @Override
  public long programOffset() {
    return regions.layout().collectiveStart();
  }

  @Override
  public long namedOffset() {
    return regions.layout().namedStart();
  }

  @Override
  public int incarnation() {
    return membership.ownIncarnation();
  }

  @Override
  public boolean refuses(int other, int incarnation) {
    return membership.of(other).hasEnded(incarnation);
  }

  @Override
  public boolean maySpin() {
    return pe.waits().maySpin();
  }

  @Override
  public void reportTrouble(int other) {
    onTrouble.accept(other);
  }

  @Override
  public long reserve(long bytes) {
    return pe.reserve(bytes);
  }
}
