/**
 * The checks of {@code jshmem doctor}. Each compares one resource of this machine with what a job
 * needs, and names a remedy.
 */
@NullMarked
package io.jshmem.launcher.doctor;

import org.jspecify.annotations.NullMarked;
