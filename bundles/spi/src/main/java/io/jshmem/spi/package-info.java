/**
 * The interfaces for component authors. A framework is an interface that extends {@link Component},
 * and a component is a bundle that offers one as a Declarative Services service.
 *
 * <table class="striped">
 *   <caption>The frameworks</caption>
 *   <tr><th>Framework<th>The service<th>The component also implements<th>The runtime gives it
 *   <tr><td>bootstrap<td>{@link BootstrapComponent}
 *       <td>{@link Rendezvous}
 *       <td>{@link Job}
 *   <tr><td>consensus<td>{@link ConsensusComponent}
 *       <td>{@link Consensus}
 *       <td>{@link StateMachine}, {@link ControlChannel}
 *   <tr><td>memheap<td>{@link MemheapComponent}
 *       <td>{@link Allocator}
 *       <td>Nothing
 *   <tr><td>spml<td>{@link SpmlComponent}
 *       <td>{@link Transport}, {@link Route}, {@link Endpoint}, {@link RemoteMemory}
 *       <td>{@link Region}
 *   <tr><td>atomic<td>{@link AtomicComponent}
 *       <td>{@link Atomics}
 *       <td>{@link Pe}, {@link Window}
 *   <tr><td>lock<td>{@link LockComponent}
 *       <td>{@link LockAlgorithm}
 *       <td>{@link LockSite}
 *   <tr><td>scoll<td>{@link ScollComponent}
 *       <td>{@link Collectives}
 *       <td>{@link Group}, {@link Combiner}
 *   <tr><td>p2p<td>{@link P2pComponent}
 *       <td>{@link MessageEngine}, {@link Mailbox}
 *       <td>{@link Pe}, {@link Group}
 *   <tr><td>directory<td>{@link DirectoryComponent}
 *       <td>{@link Table}
 *       <td>{@link Job}
 * </table>
 *
 * <p>The frameworks above {@code spml} reach other PEs only through a {@link Window}, and wait only
 * through {@link Waits}. Offsets count bytes from the start of a PE's region, and PE numbers are
 * those of the world team, unless a method says otherwise.
 */
@Export
@Version("0.1.0")
@NullMarked
package io.jshmem.spi;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
