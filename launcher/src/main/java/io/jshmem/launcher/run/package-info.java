/**
 * Starts a job's processes and supervises them. The {@code Supervisor} starts a {@code
 * ProcessGroup}, lets the {@code TerminationPolicy} decide when and how the job has ended, and then
 * removes every process and file.
 */
@NullMarked
package io.jshmem.launcher.run;

import org.jspecify.annotations.NullMarked;
