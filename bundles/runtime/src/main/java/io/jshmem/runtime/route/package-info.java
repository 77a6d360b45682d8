/**
 * The route to each PE, which is a mapping or a transport's endpoint. A route can be switched while
 * calls are in flight, and none of them is lost or done twice.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.route;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
