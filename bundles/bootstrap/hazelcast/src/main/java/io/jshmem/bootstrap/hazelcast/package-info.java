/**
 * The {@code bootstrap} component for PEs on several hosts. They exchange their peer info through a
 * Hazelcast map, with every entry encrypted under {@code job.secret}. Hazelcast runs only while the
 * job starts or lacks a PE, and no other bundle uses it.
 */
@NullMarked
package io.jshmem.bootstrap.hazelcast;

import org.jspecify.annotations.NullMarked;
