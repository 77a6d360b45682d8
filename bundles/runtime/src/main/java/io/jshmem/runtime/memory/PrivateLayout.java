package io.jshmem.runtime.memory;

import io.jshmem.runtime.config.Parameters;
import io.jshmem.spi.Job;

/**
 * The fixed start of a region's private part, where a PE finds the runtime's words of any other PE.
 * Every PE of a job has the same layout, so a change here needs a new {@link RegionLayout#VERSION}.
 * What the {@code atomic} and {@code p2p} components reserve when they open follows it.
 *
 * @param start where it begins in the region
 * @param teamBytes what the {@code scoll} component needs for a team of all PEs
 * @param spareBytes what the world team gets besides, for its large transfers
 */
public record PrivateLayout(long start, int pes, long teamBytes, long spareBytes) {
  /** Two cache lines, as processors fetch them in pairs. */
  public static final long ALIGNMENT = 128;

  /** The control channel's slots share this many bytes, within a minimum and a maximum for each. */
  private static final long CONTROL_SLOTS_BYTES = 256 * 1024;

  private static final long SPARE_BYTES = 896 << 10;

  /** Allocates the layout at the start of a private part that is still empty. */
  public static PrivateLayout reserve(HeapSpace space, Job job, long teamBytes) {
    long spare = job.get(Parameters.PRIVATE_SIZE) >= 64 * SPARE_BYTES ? SPARE_BYTES : 0;
    long bytes = new PrivateLayout(0, job.size(), teamBytes, spare).end();
    return new PrivateLayout(space.reserve(job.pe(), bytes), job.size(), teamBytes, spare);
  }

  /** A word for each PE, which says whether it has closed. */
  public long departureFlags() {
    return start;
  }

  /** A word for each PE, which counts its incarnations that this PE has fenced. */
  public long fencingTable() {
    return departureFlags() + wordForEachPe();
  }

  /** A word for each PE, into which it writes its heartbeats. */
  public long heartbeats() {
    return fencingTable() + wordForEachPe();
  }

  /** A few words, into which the PEs before this one write the clocks of their stores. */
  public long storeClocks() {
    return heartbeats() + wordForEachPe();
  }

  /** A word that says whether any slot of the control channel is full. */
  public long controlFlag() {
    return storeClocks() + ALIGNMENT;
  }

  /** The slot through which a PE sends its control messages. */
  public long controlSlot(int sender) {
    return controlFlag() + ALIGNMENT + controlSlotBytes() * sender;
  }

  public long controlSlotBytes() {
    return Math.clamp(Long.highestOneBit(CONTROL_SLOTS_BYTES / pes), 256, 4096);
  }

  /** The working memory of the world team's collectives. */
  public long worldTeam() {
    return controlSlot(pes);
  }

  /** The working memory of the same-host team's collectives. */
  public long sameHostTeam() {
    return worldTeam() + RegionLayout.roundUp(teamBytes, ALIGNMENT) + spareBytes;
  }

  long end() {
    return sameHostTeam() + RegionLayout.roundUp(teamBytes, ALIGNMENT);
  }

  private long wordForEachPe() {
    return RegionLayout.roundUp((long) Long.BYTES * pes, ALIGNMENT);
  }
}
