/**
 * Atomics that take no lock. The processor performs them on mapped memory, and the transport
 * performs them everywhere else.
 */
@NullMarked
package io.jshmem.atomic.hardware;

import org.jspecify.annotations.NullMarked;
