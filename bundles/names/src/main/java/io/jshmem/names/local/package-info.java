/**
 * The named objects in a real PE. This package takes the program's calls to the job's log, and does
 * what the name table decides: it zeroes memory, writes the journal and retires handles.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.names.local;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
