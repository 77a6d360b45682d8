/**
 * A transport for tests only, which delays and reorders the operations on mapped memory. Locks,
 * collectives and messages run on it to show that they rely on nothing beyond the contract of an
 * endpoint.
 */
@NullMarked
package io.jshmem.spml.delayed;

import org.jspecify.annotations.NullMarked;
