package io.jshmem.spml.tcp;

/**
 * Identifies a slot at a target, which holds one session at a time. A source uses one slot for each
 * of its live routes to that target.
 *
 * @param start a random value that tells the starts of the source's transport apart
 */
record SessionSlot(int source, int incarnation, long start, int index) {}
