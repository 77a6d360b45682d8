/**
 * Reads the ulimits and cgroup limits of this process. When a job fails, it adds the limits that
 * may be the cause to the error message.
 */
@NullMarked
package io.jshmem.launcher.limits;

import org.jspecify.annotations.NullMarked;
