/**
 * The {@code bootstrap} component for PEs on one host. They exchange their peer info through one
 * private file. Each PE holds a record lock in that file for as long as it lives, which is how the
 * others detect its death.
 */
@NullMarked
package io.jshmem.bootstrap.local;

import org.jspecify.annotations.NullMarked;
