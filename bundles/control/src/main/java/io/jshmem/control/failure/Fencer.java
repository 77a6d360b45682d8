package io.jshmem.control.failure;

import io.jshmem.control.MemberId;
import io.jshmem.control.routing.Transports;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.runtime.pe.FencingTable;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Fences the members that have failed, on this PE. One thread fences, and any thread may ask. */
public final class Fencer {
  private final int me;
  private final FencingTable table;
  private final Transports transports;
  private final Regions regions;

  /** By PE, the last incarnation that the transports were told to refuse. */
  private final Map<Integer, MemberId> refused = new ConcurrentHashMap<>();

  /** By PE, the last incarnation that was found in the fencing table. */
  private final Map<Integer, MemberId> recorded = new HashMap<>();

  public Fencer(int me, FencingTable table, Transports transports, Regions regions) {
    this.me = me;
    this.table = table;
    this.transports = transports;
    this.regions = regions;
  }

  /**
   * Makes the transports refuse a failed member, and records it as fenced once it cannot write here
   * in any way. That may take a while, so call this on every tick.
   */
  void fence(MemberId id) {
    if (id.equals(recorded.get(id.pe()))) {
      return;
    }
    if (table.isFencedAt(me, id.pe(), id.incarnation())) {
      recorded.put(id.pe(), id);
    } else {
      if (!isRefused(id)) {
        transports.fenceFailed();
      }
      // A same-host peer's mapping cannot be revoked. It unmaps once it learns that it is out.
      if (!regions.isMappedBy(id.pe()) && !transports.hasUnfenced()) {
        table.add(id.pe(), id.incarnation());
      }
    }
    refused.put(id.pe(), id);
  }

  boolean isRefused(MemberId id) {
    return id.equals(refused.get(id.pe()));
  }
}
