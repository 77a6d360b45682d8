/**
 * Small implementations that several components and the runtime share, such as access to mapped
 * words and the one backoff. No component has to use them, and no interface of the SPI names them.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.spi.support;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
