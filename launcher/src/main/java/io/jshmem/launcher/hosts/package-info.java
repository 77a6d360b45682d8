/**
 * Supports {@code jshmem run --hosts}. The launcher starts an agent on each host through ssh; the
 * agent starts that host's PEs and forwards their messages and output. Standard input goes to PE 0,
 * on demand.
 */
@NullMarked
package io.jshmem.launcher.hosts;

import org.jspecify.annotations.NullMarked;
