/**
 * Runs the state machine in a real PE. The control thread polls the job's log and never blocks, so
 * the steps that may block go to workers. Control messages travel through the PEs' regions.
 */
@Export(attribute = {"jshmem=internal", "mandatory:=jshmem"})
@Version("0.1.0")
@NullMarked
package io.jshmem.control.driver;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
