/**
 * A PE's way into a job and out of it. It forms a new job or rejoins a running one, puts the data
 * plane, the control plane, the names and the management together, and implements Shmem on them.
 */
@NullMarked
package io.jshmem.job;

import org.jspecify.annotations.NullMarked;
