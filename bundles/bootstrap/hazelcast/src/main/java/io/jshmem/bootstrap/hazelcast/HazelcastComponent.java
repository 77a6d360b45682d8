package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.BootstrapComponent;
import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.Rendezvous;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Lets the PEs of many hosts meet in a Hazelcast map. Touches no class of Hazelcast until then. */
@Component
public final class HazelcastComponent implements BootstrapComponent {
  static final Parameter<List<InetSocketAddress>> MEMBERS =
      Parameter.of(
          "bootstrap.hazelcast.members",
          "addresses",
          "",
          "Where the PEs of many hosts meet: HOST or HOST:PORT, with commas between. A PE that can bind one runs a Hazelcast member there while the job starts, lacks a PE or is open.",
          MemberAddresses::parse);

  static final Parameter<String> CLUSTER =
      Parameter.text(
          "bootstrap.hazelcast.cluster",
          "",
          "The name of a Hazelcast cluster of your own at those addresses. The PEs are then only its clients.");

  /** The embedder's hook that installs Hazelcast on demand. An OSGi container needs none. */
  @Reference(target = "(io.jshmem.installs=com.hazelcast)")
  volatile List<Runnable> installers = List.of();

  @Override
  public String name() {
    return "hazelcast";
  }

  @Override
  public int priority() {
    return 60;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(MEMBERS, CLUSTER);
  }

  /**
   * Anything else that is missing is an error in {@link #join}. As an obstacle, it would select
   * bootstrap/local, which would wait in vain for the other hosts.
   */
  @Override
  public Optional<String> obstacle(Job job) {
    if (job.get(MEMBERS).isEmpty() && job.get(CLUSTER).isEmpty()) {
      return Optional.of(
          "for a job across hosts, set bootstrap.hazelcast.members to the address of one, and job.secret");
    }
    return job.size() == 1 && !job.asksFor("bootstrap", name())
        ? Optional.of("a job of one PE has nobody to meet")
        : Optional.empty();
  }

  @Override
  public Rendezvous join(Job job) {
    if (job.get(MEMBERS).isEmpty()) {
      throw new StartupException(
          CLUSTER.name() + " is set, so set " + MEMBERS.name() + " to that cluster's addresses");
    }
    if (!job.hasSecret()) {
      throw new StartupException(
          "a job that meets through Hazelcast needs job.secret; give every PE the same long random text, in a config file or in JSHMEM_JOB_SECRET");
    }
    if (job.isOpen() && !job.get(CLUSTER).isEmpty()) {
      throw new StartupException(
          "an open job needs a majority of its own hosts, and with "
              + CLUSTER.name()
              + " the listed ones are another cluster's; remove that, or set job.size and job.pe");
    }
    requireHazelcast();
    if (!job.isOpen()) {
      return new MapRendezvous(job, new HazelcastSharedMap(job, null));
    }
    ListedHosts hosts = new ListedHosts(job.get(MEMBERS));
    return OpenRendezvous.enter(job, new HazelcastSharedMap(job, hosts::address), hosts);
  }

  /** One PE at a time: Felix can refuse a dynamic import to a thread while another is wiring it. */
  private synchronized void requireHazelcast() {
    installers.forEach(Runnable::run);
    try {
      Class.forName("com.hazelcast.core.Hazelcast", false, getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new StartupException(
          "Hazelcast 5.7 is missing; put com.hazelcast:hazelcast on the class path, or in an OSGi container install it as a bundle",
          e);
    }
  }
}
