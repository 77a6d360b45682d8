package io.jshmem.runtime.named;

import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Records;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;

/** The whole directory, laid out in one PE's private memory for another that returns. */
public record Snapshot(int owner, long offset, int bytes, long version) {
  public static Snapshot of(Map<String, String> card) {
    return new Snapshot(
        Integer.parseInt(card.get("owner")),
        Long.parseLong(card.get("offset")),
        Integer.parseInt(card.get("bytes")),
        Long.parseLong(card.get("version")));
  }

  static Snapshot take(LocalPe pe, Replica replica) {
    byte[] records = Records.of(replica.entries());
    long offset = pe.reserve(records.length);
    pe.window(pe.job().pe()).put(offset, MemorySegment.ofArray(records), 0, records.length);
    return new Snapshot(pe.job().pe(), offset, records.length, replica.version());
  }

  public Map<String, String> card() {
    return Map.of(
        "owner",
        Integer.toString(owner),
        "offset",
        Long.toString(offset),
        "bytes",
        Integer.toString(bytes),
        "version",
        Long.toString(version));
  }

  /** Gives the memory back, on its owner. */
  public void discard(LocalPe pe) {
    pe.release(offset, bytes);
  }

  List<Entry> fetch(LocalPe pe) {
    byte[] records = new byte[bytes];
    pe.window(owner).get(offset, MemorySegment.ofArray(records), 0, bytes);
    return Records.replay(records, 0).entries();
  }
}
