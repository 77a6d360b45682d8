/**
 * Supports {@code jshmem exec}, which runs one PE of a job that mpirun, srun or Kubernetes has
 * started. It reads the PE's rank from that launcher's environment variables.
 */
@NullMarked
package io.jshmem.launcher.exec;

import org.jspecify.annotations.NullMarked;
