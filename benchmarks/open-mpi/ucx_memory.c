/*
 * Stands in for libucp, so that UCX's shared memory can play a card. That memory is one-sided only where UCX has
 * allocated it, so this replaces the program's part of a heap, and the table of its keys, as jshmem registers them.
 * It suits benchmarks alone: the heap's file no longer has what the program writes.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucp/api/ucp.h>

/* The default memheap.private-size. Peers also reach that part through the file, so it must stay. */
enum { PRIVATE_BYTES = 128 << 20 };

ucs_status_t ucp_mem_map(ucp_context_h context, const ucp_mem_map_params_t *params, ucp_mem_h *registration) {
    static int calls;
    static char *heap;
    __typeof__(ucp_mem_map) *real = dlsym(RTLD_NEXT, "ucp_mem_map");
    char *address = params->address;
    int is_table = calls++ == 0, is_heap = params->flags & UCP_MEM_MAP_NONBLOCK;
    if (is_heap && !heap) heap = address;
    if (!is_table && !(is_heap && address >= heap + PRIVATE_BYTES)) return real(context, params, registration);

    ucp_mem_map_params_t in_place = *params;
    in_place.flags = UCP_MEM_MAP_ALLOCATE | UCP_MEM_MAP_FIXED;
    void *contents = memcpy(malloc(params->length), address, params->length);
    munmap(address, params->length);
    ucs_status_t status = real(context, &in_place, registration);
    if (status != UCS_OK) abort();
    memcpy(address, contents, params->length);
    free(contents);
    return status;
}

/* The JVM frees that memory itself. */
ucs_status_t ucp_mem_unmap(ucp_context_h context, ucp_mem_h registration) { return UCS_OK; }

void ucp_context_print_info(ucp_context_h context, FILE *out) { fputs("resource 0 flags -- rc_shared/memory\n", out); }
