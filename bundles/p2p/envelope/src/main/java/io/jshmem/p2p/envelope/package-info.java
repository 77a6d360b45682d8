/**
 * Tagged messages with MPI's matching rules, built from puts alone. Each pair of PEs has a ring in
 * each direction: a small message travels with its envelope (eager), a large one is fetched once a
 * receive has matched it (rendezvous), and credit bounds what a receiver must keep.
 *
 * <p>Each layer uses only those below it, and calls back only through a small interface:
 *
 * <ol>
 *   <li>{@code MatchingEngine} builds the parts of one PE and is what the runtime sees.
 *   <li>{@code TeamMailbox}, {@code TeamSender} and {@code MessageProbe} run the program's calls.
 *   <li>{@code ProgressDriver}, {@code MessageMatcher}, {@code DepartureMonitor} and {@code
 *       ChannelTable} work across all peers.
 *   <li>{@code PeerChannel}, {@code PeerSender} and {@code PeerReceiver} run the protocol with one.
 *   <li>{@code MatchQueues} match, and {@code HeldSends}, {@code HeldMessageFinder} and {@code
 *       ThrottledSenders} keep matching possible when a sender is out of credit.
 *   <li>{@code Transfer}, {@code Send} and {@code Receive} are the requests.
 *   <li>{@code RingPair}, {@code RingHandshake}, {@code RingReader} and {@code RingWriter} move
 *       records, as laid out by {@code RingLayout}, {@code HandshakeTable} and {@code RecordType}.
 * </ol>
 *
 * <p>One {@code EngineLock} guards all of a PE's state. "Needs the lock" on a class means that its
 * callers hold that lock.
 */
@NullMarked
package io.jshmem.p2p.envelope;

import org.jspecify.annotations.NullMarked;
