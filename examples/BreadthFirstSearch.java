import io.jshmem.LocalInts;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricInts;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;

/**
 * Finds each vertex's distance from vertex 0: jshmem run -n 4 BreadthFirstSearch.java [EDGES.txt]
 */
public final class BreadthFirstSearch {
  private static final int UNREACHED = Integer.MAX_VALUE;

  private BreadthFirstSearch() {}

  public static void main(String[] args) throws IOException {
    EdgeList graph = EdgeList.of(args);
    try (Shmem shmem = Shmem.init()) {
      int[][] targets = graph.targetsOwnedBy(shmem.myPe(), shmem.nPes());
      SymmetricInts distances = shmem.heap().ints(targets.length);
      distances.local().put(0, unreached(targets.length, shmem.myPe() == 0), 0, targets.length);

      shmem.barrierAll();
      long start = System.nanoTime();
      BitSet told = new BitSet();
      int level = 0;
      while (shmem.world().reduce(Reduction.SUM, visit(level, targets, distances, told, shmem))
          > 0) {
        level++;
      }
      double seconds = (double) (System.nanoTime() - start) / 1e9;

      int[] expected = searchAlone(graph);
      for (int vertex = shmem.myPe(); vertex < graph.vertices; vertex += shmem.nPes()) {
        if (distances.local().get(vertex / shmem.nPes()) != expected[vertex]) {
          throw new AssertionError("vertex " + vertex + " has the wrong distance");
        }
      }
      if (shmem.myPe() == 0) {
        System.out.printf(Locale.ROOT, "search ok: %d levels in %.4f s%n", level, seconds);
      }
    }
  }

  /** Follows the edges of this PE's vertices at one level, and returns how many those are. */
  private static long visit(
      int level, int[][] targets, SymmetricInts distances, BitSet told, Shmem shmem) {
    LocalInts own = distances.local();
    int pes = shmem.nPes();
    long visited = 0;
    for (int vertex = 0; vertex < targets.length; vertex++) {
      if (own.get(vertex) == level) {
        visited++;
        for (int target : targets[vertex]) {
          if (!told.get(target)) {
            told.set(target);
            // It returns nothing, so it need not wait, and a network sends many together.
            distances.at(target % pes).min(target / pes, level + 1);
          }
        }
      }
    }
    shmem.quiet();
    return visited;
  }

  private static int[] searchAlone(EdgeList graph) {
    int[][] targets = graph.targetsOwnedBy(0, 1);
    int[] distances = unreached(graph.vertices, true);
    int[] queue = new int[graph.vertices];
    for (int head = 0, tail = 1; head < tail; head++) {
      for (int target : targets[queue[head]]) {
        if (distances[target] == UNREACHED) {
          distances[target] = distances[queue[head]] + 1;
          queue[tail++] = target;
        }
      }
    }
    return distances;
  }

  private static int[] unreached(int count, boolean hasSource) {
    int[] distances = new int[count];
    Arrays.fill(distances, hasSource ? 1 : 0, count, UNREACHED);
    return distances;
  }
}
