/**
 * A buddy allocator for the symmetric heap. It frees the unused tail of each block, so it wastes
 * nothing and the heap's size need not be a power of two.
 */
@NullMarked
package io.jshmem.memheap.buddy;

import org.jspecify.annotations.NullMarked;
