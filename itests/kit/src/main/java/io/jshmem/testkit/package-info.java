/**
 * The runtime's side of the SPI in memory, so that a component can be tested without processes.
 * Start with {@link io.jshmem.testkit.InMemoryJob}. One seed decides when each put lands and, in
 * {@code run}, which PE takes the next step, so a failure can be repeated.
 */
@NullMarked
package io.jshmem.testkit;

import org.jspecify.annotations.NullMarked;
