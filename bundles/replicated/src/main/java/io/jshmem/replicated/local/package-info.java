/**
 * The replicated objects in a running PE. The handles turn a program's calls into commands and
 * reads, and a few workers keep the store and remove expired entries.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.replicated.local;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
