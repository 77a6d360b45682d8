package io.jshmem.benchmarks;

import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import io.jshmem.Codec;
import io.jshmem.Reduction;
import io.jshmem.ReplicatedMap;
import io.jshmem.Shmem;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Hazelcast at its best: each process is a member and no client, and an entry processor counts in
 * one round trip.
 */
final class HazelcastMembers {
  /** The map whose values are kept as objects, so that counting decodes nothing. */
  static final String COUNTERS = "counters";

  /** Adds one, and returns the count that was there. */
  static final EntryProcessor<String, Long, Long> INCREMENT = new Increment();

  private static final int FACTORY = 1;

  private HazelcastMembers() {}

  /** Collective. PE 0 founds the cluster, and then tells the others its address. */
  static HazelcastInstance start(Shmem shmem, int backups) {
    String cluster =
        "benchmark" + shmem.world().reduce(Reduction.XOR, ThreadLocalRandom.current().nextLong());
    String own = address().getHostAddress();
    Config config = config(cluster, own, backups);
    ReplicatedMap<String, String> addresses =
        shmem.replicated().map("addresses", Codec.STRING, Codec.STRING);
    HazelcastInstance member;
    if (shmem.myPe() == 0) {
      member = Hazelcast.newHazelcastInstance(config);
      addresses.put(
          "founder", own + ":" + member.getCluster().getLocalMember().getAddress().getPort());
      shmem.barrierAll();
    } else {
      shmem.barrierAll();
      config.getNetworkConfig().getJoin().getTcpIpConfig().addMember(addresses.get("founder"));
      member = Hazelcast.newHazelcastInstance(config);
    }
    // Partitions are given out at the first use, and by then all members should be there.
    shmem.barrierAll();
    if (shmem.myPe() == 0 && member.getCluster().getMembers().size() != shmem.nPes()) {
      throw new IllegalStateException("the members did not form one cluster");
    }
    return member;
  }

  private static InetAddress address() {
    try {
      return Boolean.getBoolean("across-hosts")
          ? InetAddress.getLocalHost()
          : InetAddress.getLoopbackAddress();
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** By default Hazelcast phones home, probes for clouds, and listens on every interface. */
  private static Config config(String cluster, String address, int backups) {
    Config config =
        new Config()
            .setClusterName(cluster)
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.local.localAddress", address)
            .setProperty("hazelcast.logging.type", "none")
            .setProperty("hazelcast.wait.seconds.before.join", "0");
    config.getNetworkConfig().setPort(0).setPortAutoIncrement(false);
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true);
    config.getMetricsConfig().setEnabled(false);
    config.getMapConfig("default").setBackupCount(backups).setStatisticsEnabled(false);
    config.getMapConfig(COUNTERS).setInMemoryFormat(InMemoryFormat.OBJECT);
    config.getSerializationConfig().addDataSerializableFactory(FACTORY, _ -> (Increment) INCREMENT);
    return config;
  }

  /** Travels in Hazelcast's quickest form, and not by Java's serialization. */
  private static final class Increment
      implements EntryProcessor<String, Long, Long>, IdentifiedDataSerializable {
    @Override
    public Long process(Map.Entry<String, Long> entry) {
      long before = entry.getValue() == null ? 0 : entry.getValue();
      entry.setValue(before + 1);
      return before;
    }

    @Override
    public int getFactoryId() {
      return FACTORY;
    }

    @Override
    public int getClassId() {
      return 1;
    }

    @Override
    public void writeData(ObjectDataOutput out) {}

    @Override
    public void readData(ObjectDataInput in) {}
  }
}
