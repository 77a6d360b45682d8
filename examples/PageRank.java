import io.jshmem.Reduction;
import io.jshmem.Shmem;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.BiConsumer;

/** Ranks the vertices of a graph: jshmem run -n 4 PageRank.java [EDGES.txt] */
public final class PageRank {
  private static final double DAMPING = 0.85;
  private static final int STEPS = 30;

  private PageRank() {}

  public static void main(String[] args) throws IOException {
    EdgeList graph = EdgeList.of(args);
    try (Shmem shmem = Shmem.init()) {
      int me = shmem.myPe();
      int pes = shmem.nPes();
      double[] ranks =
          rank(
              graph,
              me,
              pes,
              (shares, own) -> shmem.world().reduceScatter(Reduction.SUM, shares, own));

      double[] expected =
          rank(graph, 0, 1, (shares, own) -> System.arraycopy(shares, 0, own, 0, own.length));
      double[] best = {0};
      long[] vertexOfBest = {0};
      for (int vertex = me; vertex < graph.vertices; vertex += pes) {
        if (Math.abs(ranks[vertex / pes] / expected[vertex] - 1) > 1e-9) {
          throw new AssertionError("vertex " + vertex + " has the wrong rank");
        }
        if (ranks[vertex / pes] > best[0]) {
          best[0] = ranks[vertex / pes];
          vertexOfBest[0] = vertex;
        }
      }
      shmem.world().reduceWithLocation(Reduction.MAX, best, vertexOfBest);
      if (me == 0) {
        System.out.printf(
            Locale.ROOT, "pagerank ok: vertex %d leads with %.4g%n", vertexOfBest[0], best[0]);
      }
    }
  }

  /**
   * Returns the ranks of a PE's vertices. The exchange sums all PEs' shares, and gives it its own.
   */
  private static double[] rank(
      EdgeList graph, int me, int pes, BiConsumer<double[], double[]> exchange) {
    int[][] targets = graph.targetsOwnedBy(me, pes);
    double[] ranks = new double[targets.length];
    double[] shares = new double[pes * targets.length];
    Arrays.fill(ranks, 1.0 / graph.vertices);
    for (int step = 0; step < STEPS; step++) {
      Arrays.fill(shares, 0);
      for (int vertex = 0; vertex < targets.length; vertex++) {
        for (int target : targets[vertex]) {
          shares[target % pes * targets.length + target / pes] +=
              ranks[vertex] / targets[vertex].length;
        }
      }
      exchange.accept(shares, ranks);
      Arrays.setAll(ranks, vertex -> (1 - DAMPING) / graph.vertices + DAMPING * ranks[vertex]);
    }
    return ranks;
  }
}
