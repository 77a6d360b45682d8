/**
 * Connects jshmem to its OSGi framework. Declarative Services hands it the components, and it
 * offers a PE to whoever has embedded the framework. In a container of the user's it joins a job by
 * itself and registers the Shmem service.
 */
@NullMarked
package io.jshmem.job.osgi;

import org.jspecify.annotations.NullMarked;
