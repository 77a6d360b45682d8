/* The steps of examples/Heat.java. Usage: heat SIZE STEPS */
#include <math.h>
#include <shmem.h>
#include <string.h>
#include "timing.h"

static void step_rows(const double *restrict grid, double *restrict next, long rows, long size) {
    for (long row = size; row <= rows * size; row += size)
        for (long i = row + 1; i < row + size - 1; i++)
            next[i] = 0.2 * (grid[i] + grid[i - 1] + grid[i + 1] + grid[i - size] + grid[i + size]);
}

int main(int argc, char **argv) {
    long size = atol(argv[1]), steps = atol(argv[2]);
    shmem_init();
    int me = shmem_my_pe(), pes = shmem_n_pes(), neighbours[] = {me - 1, me + 1};
    long *arrived = shmem_calloc(2, sizeof(long));
    double start = now_ns();
    long first = size * me / pes, rows = size * (me + 1) / pes - first;
    double *halos = shmem_malloc(4 * size * sizeof(double)), *plate = shmem_malloc(size * size * sizeof(double));
    double *grid = calloc((rows + 2) * size, sizeof(double)), *next = calloc((rows + 2) * size, sizeof(double));
    for (long i = size; i < (rows + 1) * size; i++) {
        double x = (double) (i % size) / size, y = (first + i / size - 1.0) / size;
        grid[i] = hypot(x - 0.35, y - 0.4) < 0.2 || hypot(x - 0.7, y - 0.7) < 0.12;
    }
    long edges[] = {size, rows * size}, borders[] = {0, (rows + 1) * size};
    for (long step = 0; step < steps; step++) {
        long parity = step % 2 * 2;
        for (int side = 0; side < 2; side++) {
            if (neighbours[side] < 0 || neighbours[side] == pes) continue;
            shmem_double_put(halos + (parity + 1 - side) * size, grid + edges[side], size, neighbours[side]);
            shmem_fence();
            shmem_long_atomic_inc(arrived + 1 - side, neighbours[side]);
        }
        for (int side = 0; side < 2; side++) {
            if (neighbours[side] < 0 || neighbours[side] == pes) continue;
            shmem_long_wait_until(arrived + side, SHMEM_CMP_GT, step);
            memcpy(grid + borders[side], halos + (parity + side) * size, size * sizeof(double));
        }
        step_rows(grid, next, rows, size);
        double *old = grid;
        grid = next;
        next = old;
    }
    for (int pe = 0; pe < pes; pe++) shmem_double_put(plate + first * size, grid + size, rows * size, pe);
    shmem_barrier_all();
    if (me == 0) report(start);
    shmem_finalize();
}
