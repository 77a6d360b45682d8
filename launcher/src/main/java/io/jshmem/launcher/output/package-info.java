/**
 * Merges the PEs' output into the launcher's. Lines stay whole, and may be tagged with their PE's
 * number.
 */
@NullMarked
package io.jshmem.launcher.output;

import org.jspecify.annotations.NullMarked;
