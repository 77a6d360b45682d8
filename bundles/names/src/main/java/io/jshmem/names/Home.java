package io.jshmem.names;

import io.jshmem.control.MemberId;

/**
 * The member that grants a named lock.
 *
 * @param epoch how often the lock has moved
 */
public record Home(MemberId member, long epoch) {}
