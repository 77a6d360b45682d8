/**
 * The Mellor-Crummey and Scott (MCS) queue lock. PEs get it in the order in which they asked, and
 * each waiter polls only its own memory. A waiter that gives up unlinks itself.
 */
@NullMarked
package io.jshmem.lock.queue;

import org.jspecify.annotations.NullMarked;
