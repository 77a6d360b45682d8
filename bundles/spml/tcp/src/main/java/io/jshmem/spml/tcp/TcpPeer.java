package io.jshmem.spml.tcp;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * A PE to connect to.
 *
 * @param sockets those of its sockets that this PE can use, in the order in which to try them
 * @param sameHost whether it shares this kernel and network namespace
 */
record TcpPeer(int pe, TcpAddress address, List<InetSocketAddress> sockets, boolean sameHost) {}
