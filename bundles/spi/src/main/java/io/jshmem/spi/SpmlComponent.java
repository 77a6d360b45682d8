package io.jshmem.spi;

import org.osgi.annotation.versioning.ConsumerType;

/** The {@code spml} framework: transports, which give access to the memory of other PEs. */
@ConsumerType
public interface SpmlComponent extends Component {
  /**
   * Starts serving a PE's region, without waiting for other PEs. If it throws, the PE goes on
   * without this transport.
   */
  Transport open(Region region);

  /**
   * Returns whether all its routes are mappings, which need no process at their far end. Where such
   * a transport reaches every PE, no other is started.
   */
  default boolean givesMappings() {
    return false;
  }

  /**
   * Returns whether it can only send in the clear. A job across hosts then starts it only if {@code
   * job.network} is trusted, or {@code spml} names it.
   */
  default boolean needsTrustedNetwork() {
    return false;
  }
}
