/**
 * What an operator can see and do: the commands top, set and evict, the shell commands, JMX
 * counters, Flight Recorder events and the text of jshmem info. No access to memory runs through
 * it.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.management;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
