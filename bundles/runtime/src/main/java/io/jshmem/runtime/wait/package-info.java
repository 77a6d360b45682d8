/**
 * The one way to wait. A waiting thread spins, yields and then parks, and meanwhile drives the
 * transports and the messages. The progress thread does that while the program computes.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.runtime.wait;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
