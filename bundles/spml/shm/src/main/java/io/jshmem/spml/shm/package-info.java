/**
 * The transport between the PEs of one host. Its routes are the mappings of the peers' regions, so
 * an operation is a plain memory access and never calls this package.
 */
@NullMarked
package io.jshmem.spml.shm;

import org.jspecify.annotations.NullMarked;
