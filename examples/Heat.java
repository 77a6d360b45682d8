import io.jshmem.Compare;
import io.jshmem.Shmem;
import io.jshmem.Signal;
import io.jshmem.SymmetricDoubles;
import io.jshmem.SymmetricLongs;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.ObjIntConsumer;
import javax.imageio.ImageIO;

/**
 * Heat spreading over a plate, whose rows are shared among the PEs. Neighbours put their edge rows
 * with a signal, so no step needs a barrier: jshmem run -n 4 Heat.java [FILE.png [SIZE [STEPS]]]
 */
public final class Heat {
  private Heat() {}

  public static void main(String[] args) throws IOException {
    File picture = new File(args.length > 0 ? args[0] : "heat.png");
    int size = args.length > 1 ? Integer.parseInt(args[1]) : 256;
    int steps = args.length > 2 ? Integer.parseInt(args[2]) : 2000;
    try (Shmem shmem = Shmem.init()) {
      if (size < shmem.nPes()) {
        throw new IllegalArgumentException("the plate needs a row for each PE");
      }
      shmem.barrierAll();
      long start = System.nanoTime();
      double[] plate = shmem.world().collectUneven(inParallel(shmem, size, steps));
      double seconds = (double) (System.nanoTime() - start) / 1e9;
      if (shmem.myPe() == 0) {
        if (!Arrays.equals(plate, simulate(0, size, size, steps, (_, _) -> {}))) {
          throw new AssertionError("the result differs from that of one PE");
        }
        ImageIO.write(draw(plate, size), "png", picture);
        System.out.printf(Locale.ROOT, "heat ok: %s in %.4f s%n", picture, seconds);
      }
    }
  }

  private static double[] inParallel(Shmem shmem, int size, int steps) {
    int me = shmem.myPe();
    // Four rows: from above and from below, for even and for odd steps, as a neighbour may be one
    // ahead.
    SymmetricDoubles halos = shmem.heap().doubles(4L * size);
    SymmetricLongs arrived = shmem.heap().longs(2);
    ObjIntConsumer<double[][]> exchange =
        (grid, step) -> {
          int[] neighbours = {me - 1, me + 1};
          double[][] edges = {grid[1], grid[grid.length - 2]};
          double[][] borders = {grid[0], grid[grid.length - 1]};
          long rows = step % 2 * 2L;
          for (int side = 0; side < 2; side++) {
            if (neighbours[side] >= 0 && neighbours[side] < shmem.nPes()) {
              long at = (rows + 1 - side) * size;
              halos
                  .at(neighbours[side])
                  .putSignal(at, edges[side], 0, size, arrived, 1 - side, Signal.ADD, 1);
            }
          }
          for (int side = 0; side < 2; side++) {
            if (neighbours[side] >= 0 && neighbours[side] < shmem.nPes()) {
              arrived.local().waitUntil(side, Compare.GT, step);
              halos.local().get((rows + side) * size, borders[side], 0, size);
            }
          }
        };
    return simulate(
        size * me / shmem.nPes(), size * (me + 1) / shmem.nPes(), size, steps, exchange);
  }

  /**
   * Returns some rows after the steps. They are kept between two border rows, which the exchange
   * may fill.
   */
  private static double[] simulate(
      int firstRow, int endRow, int size, int steps, ObjIntConsumer<double[][]> exchange) {
    int rows = endRow - firstRow;
    double[][] grid = new double[rows + 2][size];
    double[][] next = new double[rows + 2][size];
    for (int row = 1; row <= rows; row++) {
      double y = (firstRow + row - 1.0) / size;
      Arrays.setAll(grid[row], i -> isHot((double) i / size, y) ? 1 : 0);
    }
    double[] left = new double[size];
    for (int step = 0; step < steps; step++) {
      exchange.accept(grid, step);
      for (int row = 1; row <= rows; row++) {
        System.arraycopy(grid[row], 0, left, 1, size - 1);
        stepRow(next[row], grid[row], left, grid[row - 1], grid[row + 1]);
      }
      double[][] old = grid;
      grid = next;
      next = old;
    }
    double[] plate = new double[rows * size];
    for (int row = 0; row < rows; row++) {
      System.arraycopy(grid[row + 1], 0, plate, row * size, size);
    }
    return plate;
  }

  private static boolean isHot(double x, double y) {
    return Math.hypot(x - 0.35, y - 0.4) < 0.2 || Math.hypot(x - 0.7, y - 0.7) < 0.12;
  }

  /**
   * A method of its own, so that the JIT has it compiled after a few rows. It reads a shifted copy
   * in place of row[i - 1], which would keep the JIT from using vector instructions.
   */
  private static void stepRow(
      double[] next, double[] row, double[] left, double[] up, double[] down) {
    for (int i = 1; i < row.length - 1; i++) {
      next[i] = 0.2 * (row[i] + left[i] + row[i + 1] + up[i] + down[i]);
    }
  }

  private static BufferedImage draw(double[] plate, int size) {
    BufferedImage image = new BufferedImage(size, size, BufferedImage.TYPE_INT_RGB);
    for (int i = 0; i < plate.length; i++) {
      image.setRGB(i % size, i / size, Color.HSBtoRGB((float) (0.67 * (1 - plate[i])), 1, 1));
    }
    return image;
  }
}
