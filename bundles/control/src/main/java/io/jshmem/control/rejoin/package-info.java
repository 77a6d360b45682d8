/**
 * What a member does when a failed PE rejoins. The two exchange their addresses through the log,
 * and on one host pass each other their heap files through a Unix socket.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.control.rejoin;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
