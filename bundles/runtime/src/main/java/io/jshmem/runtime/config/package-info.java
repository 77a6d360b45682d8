/**
 * Reads the parameters from files, the environment, system properties and Configuration Admin. Each
 * value remembers its source, so that a message can name it.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.config;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
