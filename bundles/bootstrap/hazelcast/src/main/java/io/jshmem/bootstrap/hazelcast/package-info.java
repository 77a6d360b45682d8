/** The rendezvous of PEs on many hosts, through Hazelcast. */
@NullMarked
package io.jshmem.bootstrap.hazelcast;

import org.jspecify.annotations.NullMarked;
