/** The transport over RDMA, through UCX. */
@NullMarked
package io.jshmem.spml.rdma;

import org.jspecify.annotations.NullMarked;
