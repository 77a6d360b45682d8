/**
 * Atomics for transports that have none. Each is a get and a put under a lock on the target PE,
 * which is itself built from gets and puts. They are atomic only with respect to each other.
 */
@NullMarked
package io.jshmem.atomic.basic;

import org.jspecify.annotations.NullMarked;
