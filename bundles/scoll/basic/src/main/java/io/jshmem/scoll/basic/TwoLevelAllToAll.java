package io.jshmem.scoll.basic;

import java.lang.foreign.MemorySegment;

/**
 * An all-to-all in which the leaders gather their hosts' blocks, and send each other host one
 * message. Large blocks are better sent directly, since each crosses the network once either way.
 */
record TwoLevelAllToAll(HostGroups hosts, Subteam neighbours, Subteam leaders) {
  private static final long LARGEST_BLOCK_BYTES = 4096;

  /** A leader holds four times as much. */
  private static final long LARGEST_HOST_BYTES = 4 << 20;

  boolean pays(long sourceBytes) {
    return sourceBytes / hosts.teamSize() <= LARGEST_BLOCK_BYTES
        && sourceBytes * hosts.largest() <= LARGEST_HOST_BYTES;
  }

  void run(MemorySegment source, MemorySegment into) {
    if (neighbours.rank > 0) {
      neighbours.send(0, source);
      neighbours.receive(0, into);
      return;
    }
    long row = source.byteSize();
    MemorySegment sources = allocate(neighbours.size * row).copyFrom(source);
    MemorySegment results = allocate(neighbours.size * row);
    for (int i = 1; i < neighbours.size; i++) {
      neighbours.receive(i, sources.asSlice(i * row, row));
    }
    for (int distance = 0; distance < leaders.size; distance++) {
      int to = (leaders.rank + distance) % leaders.size;
      int from = Math.floorMod(leaders.rank - distance, leaders.size);
      MemorySegment outgoing = pack(sources, row, hosts.members(to));
      MemorySegment incoming = outgoing;
      if (distance > 0) {
        incoming = allocate(row / hosts.teamSize() * hosts.members(from).length * neighbours.size);
        leaders.exchange(to, outgoing, from, incoming);
      }
      unpack(incoming, hosts.members(from), results, row);
    }
    for (int i = 1; i < neighbours.size; i++) {
      neighbours.send(i, results.asSlice(i * row, row));
    }
    into.copyFrom(results.asSlice(0, row));
  }

  /** Returns this host's blocks for some receivers, sender by sender. */
  private MemorySegment pack(MemorySegment sources, long row, int[] receivers) {
    long block = row / hosts.teamSize();
    MemorySegment packed = allocate(block * receivers.length * neighbours.size);
    long at = 0;
    for (int sender = 0; sender < neighbours.size; sender++) {
      for (int receiver : receivers) {
        MemorySegment.copy(sources, sender * row + receiver * block, packed, at, block);
        at += block;
      }
    }
    return packed;
  }

  private void unpack(MemorySegment packed, int[] senders, MemorySegment results, long row) {
    long block = row / hosts.teamSize();
    long at = 0;
    for (int sender : senders) {
      for (int receiver = 0; receiver < neighbours.size; receiver++) {
        MemorySegment.copy(packed, at, results, receiver * row + sender * block, block);
        at += block;
      }
    }
  }

  private static MemorySegment allocate(long bytes) {
    return MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
  }
}
