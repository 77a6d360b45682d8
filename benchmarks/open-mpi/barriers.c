/* Times a barrier on any number of PEs; with no argument, only starts and ends. Usage: barriers [count] */
#include <shmem.h>
#include "timing.h"

static void barriers(long count) {
    for (long i = 0; i < count; i++) shmem_barrier_all();
}

int main(int argc, char **argv) {
    shmem_init();
    if (argc > 1) row("barrier_8_pes", atol(argv[1]), barriers, shmem_barrier_all, shmem_my_pe());
    shmem_finalize();
}
