/**
 * The frameworks. Each is an interface that extends {@link io.jshmem.spi.Component}, and a
 * component is a bundle that offers one as a Declarative Services service. Offsets count bytes from
 * the start of a PE's region, and PE numbers are the world's, unless a method says otherwise.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.spi;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
