/* The steps of examples/Gups.java, which times its second pass. Usage: gups UPDATES_PER_PE */
#include <shmem.h>
#include "timing.h"

enum { LENGTH = 1 << 20 };

static void update(unsigned long *table, long updates) {
    unsigned long x = 88172645463325252UL + shmem_my_pe(), pes = shmem_n_pes();
    for (long i = 0; i < updates; i++) {
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
        shmem_ulong_atomic_xor(table + (x & (LENGTH - 1)), x, (x >> 32) * pes >> 32);
    }
    shmem_barrier_all();
}

int main(int argc, char **argv) {
    shmem_init();
    unsigned long *table = shmem_calloc(LENGTH, sizeof(long));
    update(table, atol(argv[1]));
    double start = now_ns();
    update(table, atol(argv[1]));
    if (shmem_my_pe() == 0) report(start);
    shmem_finalize();
}
