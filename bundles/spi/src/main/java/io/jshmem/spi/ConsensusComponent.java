package io.jshmem.spi;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The {@code consensus} framework: how the PEs put the job's decisions in one order. Thread-safe
 * and not collective; nothing here blocks for another PE.
 */
@ConsumerType
public interface ConsensusComponent extends Component {
  /** The faults through which a component keeps the log going. */
  enum FaultModel {
    /** None: any death ends the job. */
    NONE,
    /** Deaths on one host, where each is certain. */
    CRASH,
    /** Deaths, pauses and cut links between hosts. Only a majority of the voters goes on. */
    PARTITION
  }

  /** What the runtime lends to one PE's end of the log. Thread-safe, and nothing here blocks. */
  @ProviderType
  interface Context {
    /** Returns the job. */
    Job job();

    /** See {@link Rendezvous#networkAddress}. */
    Optional<InetAddress> networkAddress();

    /** Asks for an early call of {@link Consensus#poll}. */
    void wake();

    /**
     * Returns a channel over the job's routes, from {@link Consensus#start} on. Only for the model
     * {@link FaultModel#NONE}, since a PE that rejoins has no routes yet.
     */
    ControlChannel channel();
  }

  /** Returns the faults that it is made for. The runtime selects by this and the job's needs. */
  FaultModel faultModel();

  /** Opens this PE's end of the log of a job that is starting. */
  Consensus create(Context context);

  /**
   * Opens an end that follows the log of a running job and can propose to it, though this PE is no
   * member yet.
   *
   * @param contacts the {@linkplain Consensus#address addresses} of PEs that were members lately
   */
  Consensus join(Context context, List<String> contacts);
}
