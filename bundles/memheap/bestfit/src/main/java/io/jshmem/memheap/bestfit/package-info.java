/**
 * The default allocator of the symmetric heap. It picks the smallest free range that fits, in
 * logarithmic time, and keeps its records on the Java heap.
 */
@NullMarked
package io.jshmem.memheap.bestfit;

import org.jspecify.annotations.NullMarked;
