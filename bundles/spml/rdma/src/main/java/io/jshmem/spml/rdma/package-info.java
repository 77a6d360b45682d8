/**
 * The transport over RDMA, through UCX's libucp and the FFM API. The network card performs puts and
 * gets on the registered part of a peer's region; everything else, including every atomic, is a
 * request to that peer's {@code Responder}. {@code RdmaPipeline} orders the operations of one
 * route, and {@code RdmaEngine} drives all routes of a PE.
 */
@NullMarked
package io.jshmem.spml.rdma;

import org.jspecify.annotations.NullMarked;
