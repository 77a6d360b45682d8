package io.jshmem.scoll.basic;

import io.jshmem.spi.Combiner;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntFunction;

/**
 * Runs the flat algorithms within each host and among the hosts' leaders, so that data crosses the
 * network once for each host.
 */
final class TwoLevelAlgorithms implements BulkAlgorithms {
  /** Larger data goes through the levels in pieces, so that they work at the same time. */
  private static final long PIECE_BYTES = 1 << 20;

  /** A member of each host, the root's number among them, and that of this host's on this host. */
  private record Leaders(FlatAlgorithms across, int root, int local) {}

  private final int rank;
  private final HostGroups hosts;
  private final ChunkedExchange chunks;
  private final FlatAlgorithms flat;
  private final Subteam neighbours;
  private final FlatAlgorithms local;
  private final Subteam leaders;
  private final FlatAlgorithms global;
  private final TwoLevelAllToAll allToAll;

  TwoLevelAlgorithms(int rank, HostGroups hosts, ChunkedExchange chunks, FlatAlgorithms flat) {
    this.rank = rank;
    this.hosts = hosts;
    this.chunks = chunks;
    this.flat = flat;
    neighbours = new Subteam(hosts.members(hosts.groupOf(rank)), rank, chunks);
    local = new FlatAlgorithms(neighbours);
    leaders = new Subteam(hosts.leaders(), rank, chunks);
    global = new FlatAlgorithms(leaders);
    allToAll = new TwoLevelAllToAll(hosts, neighbours, leaders);
  }

  @Override
  public void reduce(Combiner combiner, MemorySegment source, MemorySegment into) {
    for (long start = 0; start < into.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = pieceAt(into, start);
      local.reduceTo(0, combiner, pieceAt(source, start), piece);
      if (neighbours.rank == 0) {
        global.reduce(combiner, piece, piece);
      }
      local.broadcast(0, piece);
    }
  }

  /** A host's last member has its total, so those members scan the totals. */
  @Override
  public void scan(Combiner combiner, boolean inclusive, MemorySegment source, MemorySegment into) {
    if (!hosts.areConsecutive()) {
      flat.scan(combiner, inclusive, source, into);
      return;
    }
    int[] lastMembers = hosts.leaders();
    Arrays.setAll(lastMembers, host -> lastMembers[host] + hosts.members(host).length - 1);
    Subteam last = new Subteam(lastMembers, rank, chunks);
    MemorySegment scratch = MemorySegment.ofArray(new byte[(int) pieceAt(into, 0).byteSize()]);
    local.scan(combiner, true, source, into);
    for (long start = 0; start < into.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = pieceAt(into, start);
      MemorySegment earlierHosts = scratch.asSlice(0, piece.byteSize());
      if (last.rank >= 0) {
        new FlatAlgorithms(last).scan(combiner, false, piece, earlierHosts);
      }
      if (hosts.groupOf(rank) > 0) {
        local.broadcast(neighbours.size - 1, earlierHosts);
        combiner.combine(earlierHosts, piece, piece);
      }
    }
    if (!inclusive) {
      flat.reductions().makeExclusive(combiner, into);
    }
  }

  @Override
  public void reduceTo(int root, Combiner combiner, MemorySegment source, MemorySegment into) {
    Leaders around = leadersWith(root);
    boolean leads = neighbours.rank == around.local;
    MemorySegment scratch =
        MemorySegment.ofArray(new byte[leads ? (int) pieceAt(source, 0).byteSize() : 0]);
    for (long start = 0; start < source.byteSize(); start += PIECE_BYTES) {
      MemorySegment piece = pieceAt(source, start);
      MemorySegment sum = leads ? scratch.asSlice(0, piece.byteSize()) : scratch;
      local.reduceTo(around.local, combiner, piece, sum);
      if (leads) {
        around.across.reduceTo(
            around.root, combiner, sum, rank == root ? pieceAt(into, start) : into);
      }
    }
  }

  @Override
  public void broadcast(int root, MemorySegment data) {
    Leaders around = leadersWith(root);
    for (long start = 0; start < data.byteSize(); start += PIECE_BYTES) {
      if (neighbours.rank == around.local) {
        around.across.broadcast(around.root, pieceAt(data, start));
      }
      local.broadcast(around.local, pieceAt(data, start));
    }
  }

  /** A host's pieces must travel as one, so if they lie apart they are first put in a row. */
  @Override
  public void collect(long[] bounds, MemorySegment data) {
    long[] starts = new long[bounds.length - 1];
    long[] hostBounds = new long[hosts.count() + 1];
    for (int host = 0; host < hosts.count(); host++) {
      hostBounds[host + 1] = hostBounds[host];
      for (int member : hosts.members(host)) {
        starts[member] = hostBounds[host + 1];
        hostBounds[host + 1] += bounds[member + 1] - bounds[member];
      }
    }
    if (hosts.areConsecutive()) {
      collectByHost(member -> pieceOf(member, bounds, data), hostBounds, data);
      return;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment byHost = arena.allocate(data.byteSize());
      IntFunction<MemorySegment> moved =
          member -> byHost.asSlice(starts[member], bounds[member + 1] - bounds[member]);
      moved.apply(rank).copyFrom(pieceOf(rank, bounds, data));
      collectByHost(moved, hostBounds, byHost);
      for (int member = 0; member < starts.length; member++) {
        pieceOf(member, bounds, data).copyFrom(moved.apply(member));
      }
    }
  }

  @Override
  public void allToAll(MemorySegment source, MemorySegment into) {
    if (allToAll.pays(source.byteSize())) {
      allToAll.run(source, into);
    } else {
      flat.allToAll(source, into);
    }
  }

  /** The root stands in for the leader of its host. */
  private Leaders leadersWith(int root) {
    int[] chosen = hosts.leaders();
    chosen[hosts.groupOf(root)] = root;
    int own = Arrays.binarySearch(hosts.members(hosts.groupOf(rank)), chosen[hosts.groupOf(rank)]);
    Arrays.sort(chosen);
    return new Leaders(
        new FlatAlgorithms(new Subteam(chosen, rank, chunks)),
        Arrays.binarySearch(chosen, root),
        own);
  }

  private void collectByHost(
      IntFunction<MemorySegment> piece, long[] hostBounds, MemorySegment all) {
    if (neighbours.rank == 0) {
      int[] members = hosts.members(hosts.groupOf(rank));
      for (int i = 1; i < members.length; i++) {
        neighbours.receive(i, piece.apply(members[i]));
      }
      global.collect(hostBounds, all);
    } else {
      neighbours.send(0, piece.apply(rank));
    }
    local.broadcast(0, all);
  }

  private static MemorySegment pieceOf(int member, long[] bounds, MemorySegment data) {
    return data.asSlice(bounds[member], bounds[member + 1] - bounds[member]);
  }

  private static MemorySegment pieceAt(MemorySegment data, long start) {
    return data.asSlice(start, Math.min(PIECE_BYTES, data.byteSize() - start));
  }
}
