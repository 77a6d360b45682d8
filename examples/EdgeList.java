import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileReader;
import java.io.IOException;
import java.io.LineNumberReader;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A directed graph for the examples. Edge i leads from {@code from(i)} to {@code to(i)}. */
final class EdgeList {
  final int vertices;
  final int edges;
  private final int[] ends;

  private EdgeList(int[] ends) {
    this.ends = ends;
    this.edges = ends.length / 2;
    this.vertices = Arrays.stream(ends).max().orElse(0) + 1;
  }

  /**
   * Reads a file with two vertex numbers on each line, and comments after a #. With no file, makes
   * a random graph that is the same on every PE.
   */
  static EdgeList of(String[] args) throws IOException {
    if (args.length == 0) {
      return new EdgeList(new SplittableRandom(1).ints(8_000_000, 0, 250_000).toArray());
    }
    IntStream.Builder ends = IntStream.builder();
    try (LineNumberReader in = new LineNumberReader(new FileReader(args[0], UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        parse(line, args[0] + ":" + in.getLineNumber()).forEach(ends);
      }
    }
    return new EdgeList(ends.build().toArray());
  }

  int from(int edge) {
    return ends[2 * edge];
  }

  int to(int edge) {
    return ends[2 * edge + 1];
  }

  /**
   * Returns the targets of each vertex that a PE owns. Vertex v is number v / pes of PE v % pes.
   */
  int[][] targetsOwnedBy(int pe, int pes) {
    int[] degrees = new int[Math.ceilDiv(vertices, pes)];
    int[] owned = IntStream.range(0, edges).filter(edge -> from(edge) % pes == pe).toArray();
    Arrays.stream(owned).forEach(edge -> degrees[from(edge) / pes]++);
    int[][] targets = Arrays.stream(degrees).mapToObj(int[]::new).toArray(int[][]::new);
    for (int edge : owned) {
      targets[from(edge) / pes][--degrees[from(edge) / pes]] = to(edge);
    }
    return targets;
  }

  private static IntStream parse(String line, String place) {
    String text = line.replaceAll("(?s)\\uFEFF|#.*", "").strip();
    if (!text.matches("(\\d{1,9}[\\s,]+\\d{1,9})?")) {
      throw new IllegalArgumentException(
          place + ": expected two vertex numbers, not '" + text + "'");
    }
    return text.isEmpty()
        ? IntStream.empty()
        : Stream.of(text.split("[\\s,]+")).mapToInt(Integer::parseInt);
  }
}
