/* The steps of examples/BucketSort.java. Usage: sort KEYS_PER_PE */
#include <shmem.h>
#include "timing.h"

/* By hand, because qsort's call for each comparison would flatter Java. */
static void sort(int *keys, long count) {
    while (count > 24) {
        int pivot = keys[count / 2];
        long low = 0, high = count - 1;
        while (low <= high) {
            while (keys[low] < pivot) low++;
            while (keys[high] > pivot) high--;
            if (low > high) break;
            int moved = keys[low];
            keys[low++] = keys[high];
            keys[high--] = moved;
        }
        sort(keys, high + 1);
        keys += low;
        count -= low;
    }
    for (long i = 1; i < count; i++) {
        int key = keys[i];
        long at = i;
        for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

int main(int argc, char **argv) {
    long count = atol(argv[1]);
    shmem_init();
    long me = shmem_my_pe(), pes = shmem_n_pes();
    int *keys = malloc(count * sizeof(int));
    srandom(me + 1);
    for (long i = 0; i < count; i++) keys[i] = random();
    long *sizes = shmem_calloc(pes * pes, sizeof(long)), *own = sizes + me * pes;
    double start = now_ns();

    for (long i = 0; i < count; i++) own[keys[i] * pes >> 31]++;
    int *buckets[pes], *ends[pes];
    for (int pe = 0; pe < pes; pe++) ends[pe] = buckets[pe] = malloc(own[pe] * sizeof(int));
    for (long i = 0; i < count; i++) *ends[keys[i] * pes >> 31]++ = keys[i];
    for (int pe = 0; pe < pes; pe++)
        if (pe != me) shmem_long_put(own, own, pes, pe);
    shmem_barrier_all();
    long starts[pes], totals[pes], most = 0;
    for (int to = 0; to < pes; to++) {
        totals[to] = 0;
        for (int from = 0; from < pes; from++) {
            if (from == me) starts[to] = totals[to];
            totals[to] += sizes[from * pes + to];
        }
        if (totals[to] > most) most = totals[to];
    }
    int *received = shmem_malloc(most * sizeof(int));
    for (int pe = 0; pe < pes; pe++) shmem_int_put_nbi(received + starts[pe], buckets[pe], own[pe], pe);
    shmem_barrier_all();
    sort(received, totals[me]);
    shmem_barrier_all();

    if (me == 0) report(start);
    for (long i = 1; i < totals[me]; i++)
        if (received[i - 1] > received[i]) puts("out of order");
    shmem_finalize();
}
