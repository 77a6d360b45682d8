package io.jshmem.runtime.team;

/**
 * A member's place in one team.
 *
 * @param offset of its bytes for the collectives
 * @param context the number by which it tells this team's messages from others
 */
record TeamSlot(int incarnation, long offset, int context) {}
