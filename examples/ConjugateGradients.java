import io.jshmem.LocalDoubles;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricDoubles;
import java.util.Arrays;
import java.util.Locale;

/**
 * Solves Poisson's equation on a grid, with a square of it on each PE: jshmem run -n 4
 * ConjugateGradients.java [SIZE]
 */
public final class ConjugateGradients {
  private final Shmem shmem;
  private final int size;

  /** The vector that is multiplied, between two rows into which the neighbours put their edges. */
  private final SymmetricDoubles vector;

  private ConjugateGradients(Shmem shmem, int size) {
    this.shmem = shmem;
    this.size = size;
    this.vector = shmem.heap().doubles((size + 2L) * size);
  }

  public static void main(String[] args) {
    int size = args.length > 0 ? Integer.parseInt(args[0]) : 256;
    try (Shmem shmem = Shmem.init()) {
      ConjugateGradients grid = new ConjugateGradients(shmem, size);
      double[] known = new double[size * size];
      Arrays.setAll(known, i -> Math.sin(i + 0.5 * shmem.myPe()));
      double[] right = new double[known.length];
      grid.multiply(known, right);

      long start = System.nanoTime();
      double[] solution = new double[known.length];
      int steps = grid.solve(right, solution);
      double seconds = (double) (System.nanoTime() - start) / 1e9;

      Arrays.setAll(solution, i -> solution[i] - known[i]);
      if (!(grid.dot(solution, solution) < 1e-10 * grid.dot(known, known))) {
        throw new AssertionError("the solution is wrong");
      }
      if (shmem.myPe() == 0) {
        System.out.printf(Locale.ROOT, "gradients ok: %d steps in %.4f s%n", steps, seconds);
      }
    }
  }

  private int solve(double[] right, double[] solution) {
    double[] residual = right.clone();
    double[] direction = right.clone();
    double[] product = new double[right.length];
    double error = dot(residual, residual);
    int steps = 0;
    for (double enough = 1e-20 * error; error > enough; steps++) {
      multiply(direction, product);
      double length = error / dot(direction, product);
      combine(solution, 1, direction, length);
      combine(residual, 1, product, -length);
      double before = error;
      error = dot(residual, residual);
      combine(direction, error / before, residual, 1);
    }
    return steps;
  }

  /** Applies the five-point Laplacian. */
  private void multiply(double[] values, double[] into) {
    int me = shmem.myPe();
    LocalDoubles own = vector.local();
    shmem.world().sync(); // The neighbours are done with the last edges.
    own.put(size, values, 0, values.length);
    if (me > 0) {
      vector.at(me - 1).put((size + 1L) * size, values, 0, size);
    }
    if (me + 1 < shmem.nPes()) {
      vector.at(me + 1).put(0, values, values.length - size, size);
    }
    shmem.barrierAll();
    for (int row = 0; row < values.length; row += size) {
      for (int i = row; i < row + size; i++) {
        double sides = (i > row ? values[i - 1] : 0) + (i + 1 < row + size ? values[i + 1] : 0);
        into[i] = 4 * values[i] - sides - own.load(i) - own.load(i + 2L * size);
      }
    }
  }

  private double dot(double[] one, double[] other) {
    double sum = 0;
    for (int i = 0; i < one.length; i++) {
      sum += one[i] * other[i];
    }
    return shmem.world().reduceDouble(Reduction.SUM, sum);
  }

  private static void combine(double[] target, double factor, double[] other, double otherFactor) {
    for (int i = 0; i < target.length; i++) {
      target[i] = factor * target[i] + otherFactor * other[i];
    }
  }
}
