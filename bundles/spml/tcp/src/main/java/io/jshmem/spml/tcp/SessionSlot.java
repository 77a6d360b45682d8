package io.jshmem.spml.tcp;

/**
 * A place at a target for one session at a time. A source has as many as it has live routes there.
 *
 * @param start is random, and tells one start of the source's transport from the others
 */
record SessionSlot(int source, int incarnation, long start, int index) {}
