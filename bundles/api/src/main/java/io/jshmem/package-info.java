/**
 * OpenSHMEM for the JVM. Start at {@link io.jshmem.Shmem}.
 *
 * <p>A bad index is an {@link IndexOutOfBoundsException}, any other bad argument (a PE's number
 * among them) an {@link IllegalArgumentException}, and use after free or close an {@link
 * IllegalStateException}. A <em>collective</em> call must be made by every PE concerned, in the
 * same order and with matching arguments, by one thread of each at a time. It blocks until all have
 * arrived, and an interrupt does not end it. A call is collective only if its documentation says
 * so.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
