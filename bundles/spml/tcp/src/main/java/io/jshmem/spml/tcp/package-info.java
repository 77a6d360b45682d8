/**
 * The transport over TCP, in pure Java. Each route is a session: the source PE numbers its
 * operations as frames and keeps them until the target PE acknowledges them, so each is applied
 * exactly once and in order, however often the connection breaks. {@code TcpEndpoint} is the
 * source's side, {@code ServerSession} the target's, and {@code Reactor} does the I/O of both.
 */
@NullMarked
package io.jshmem.spml.tcp;

import org.jspecify.annotations.NullMarked;
