/**
 * Finds the user's running jobs on this host, for {@code jshmem ps}, {@code top}, {@code set} and
 * {@code evict}. It looks for heap files among the processes' open descriptors, and talks to a PE
 * through the {@link io.jshmem.internal.AdminMailbox} at the start of its heap.
 */
@NullMarked
package io.jshmem.launcher.admin;

import org.jspecify.annotations.NullMarked;
