/* Rooted, uneven and non-blocking collectives for any MPI library. Usage: collective_rows [shrink] */
#include <mpi.h>
#include <string.h>
#include "timing.h"

enum { MIB = 1 << 20, MOST_RANKS = 64 };

static int me, ranks, block, length;
static long *own, *all, *sum;

static void barrier(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void scatter(long n) { while (n--) MPI_Scatter(all, block, MPI_LONG, own, block, MPI_LONG, 0, MPI_COMM_WORLD); }
static void gather(long n) { while (n--) MPI_Gather(own, block, MPI_LONG, all, block, MPI_LONG, 0, MPI_COMM_WORLD); }
static void sum_to(long n) { while (n--) MPI_Reduce(all, sum, length, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD); }
static void sum_scatter(long n) { while (n--) MPI_Reduce_scatter_block(all, own, block, MPI_LONG, MPI_SUM, MPI_COMM_WORLD); }

/* As in jshmem's call, a receiver does not know the counts in advance. */
static void uneven(long n) {
    int counts[MOST_RANKS], theirs[MOST_RANKS], starts[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++) counts[rank] = block, starts[rank] = rank * block;
    while (n--) {
        MPI_Alltoall(counts, 1, MPI_INT, theirs, 1, MPI_INT, MPI_COMM_WORLD);
        MPI_Alltoallv(all, counts, starts, MPI_LONG, sum, theirs, starts, MPI_LONG, MPI_COMM_WORLD);
    }
}

static void start_sum(long n) {
    for (MPI_Request request; n--; MPI_Wait(&request, MPI_STATUS_IGNORE))
        MPI_Iallreduce(all, sum, length, MPI_LONG, MPI_SUM, MPI_COMM_WORLD, &request);
}

static void rows(const char *size, long count, int longs) {
    const char *names[] = {"scatter", "gather", "sum_to", "sum_scatter", "uneven", "start_sum"};
    void (*bodies[])(long) = {scatter, gather, sum_to, sum_scatter, uneven, start_sum};
    block = longs;
    length = block == 1 ? 1 : block * ranks;
    for (int i = 0; i < 6; i++) {
        char name[32];
        sprintf(name, "%s_%s", names[i], size);
        row(name, bodies[i] == start_sum ? count / 10 : count, bodies[i], barrier, me);
    }
}

int main(int argc, char **argv) {
    if (argc > 1) shrink = atol(argv[1]);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    own = memset(malloc(MIB), 1, MIB);
    all = memset(malloc(MIB), 1, MIB);
    sum = memset(malloc(MIB), 1, MIB);
    rows("8b", 50000, 1);
    rows("1m", 100, MIB / sizeof(long) / ranks);
    MPI_Finalize();
}
