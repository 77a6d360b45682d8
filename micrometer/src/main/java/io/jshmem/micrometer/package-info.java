/**
 * Gives a PE's metrics to Micrometer. It is an optional artifact, so that no other part depends on
 * Micrometer.
 */
@NullMarked
package io.jshmem.micrometer;

import org.jspecify.annotations.NullMarked;
