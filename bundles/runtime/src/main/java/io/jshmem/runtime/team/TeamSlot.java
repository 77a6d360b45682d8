package io.jshmem.runtime.team;

/**
 * A member's resources in one team.
 *
 * @param host see {@link io.jshmem.spi.Group#host}
 * @param offset where its working memory for collectives starts
 * @param spareBytes see {@link io.jshmem.spi.Group#spareBytes}
 * @param context the id by which it tells this team's messages from those of other teams
 */
record TeamSlot(int incarnation, int host, long offset, long spareBytes, int context) {}
