package io.jshmem.spi;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The {@code consensus} framework: how the PEs put the job's decisions in one order. No call may
 * block for another PE.
 */
@ConsumerType
public interface ConsensusComponent extends Component {
  /** The faults that a component tolerates. */
  enum FaultModel {
    /** None: any death ends the job. */
    NONE,
    /** Deaths on one host, where each is certain. */
    CRASH,
    /** Deaths, pauses and cut links between hosts. Only a majority of the voters goes on. */
    PARTITION
  }

  /** What the runtime gives a {@link Consensus}. Thread-safe, and no call blocks. */
  @ProviderType
  interface Context {
    Job job();

    /** See {@link Rendezvous#networkAddress}. */
    Optional<InetAddress> networkAddress();

    /** Asks for an early call of {@link Consensus#poll}. */
    void wake();

    /**
     * Like {@link #wake}, but polls on the calling thread if the log is free, which saves a
     * hand-over. For a thread of the component's own, outside any call of its {@link Consensus}.
     */
    default void pollNow() {
      wake();
    }

    /**
     * Returns a channel over the job's routes, from {@link Consensus#start} on. Only for the model
     * {@link FaultModel#NONE}, since a PE that rejoins has no routes yet.
     */
    ControlChannel channel();
  }

  /** Returns the faults that it is made for. The runtime selects by this and the job's needs. */
  FaultModel faultModel();

  /** Opens the log of a new job. */
  Consensus create(Context context);

  /**
   * Opens the log of a running job, so that this PE can follow it and propose before it is a
   * member.
   *
   * @param contacts the {@linkplain Consensus#address addresses} of recent members
   */
  Consensus join(Context context, List<String> contacts);
}
