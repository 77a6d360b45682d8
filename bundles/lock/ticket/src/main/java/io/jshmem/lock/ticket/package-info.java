/**
 * The ticket lock: two counters on the lock's home PE. PEs get it in the order in which they asked,
 * and every waiter polls the home. The tickets of waiters that give up are skipped.
 */
@NullMarked
package io.jshmem.lock.ticket;

import org.jspecify.annotations.NullMarked;
