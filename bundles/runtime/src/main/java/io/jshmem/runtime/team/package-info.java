/**
 * Teams, contexts, and the argument checks of collectives and messages. The algorithms themselves
 * are in the scoll and p2p components.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.team;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
