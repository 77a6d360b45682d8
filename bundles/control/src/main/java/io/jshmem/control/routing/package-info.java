/**
 * Starts transports and chooses the route to each peer, at the start of a job, in a swap and after
 * a route breaks. The data plane then uses those routes without asking again.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.control.routing;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
