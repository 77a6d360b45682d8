package io.jshmem.spml.tcp;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * A PE to connect to.
 *
 * @param sockets those of its address that mean something here, in the order to try them
 * @param neighbour whether it shares this kernel and network namespace
 */
record TcpPeer(int pe, TcpAddress address, List<InetSocketAddress> sockets, boolean neighbour) {}
