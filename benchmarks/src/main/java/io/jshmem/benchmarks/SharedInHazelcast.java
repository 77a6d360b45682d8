package io.jshmem.benchmarks;

import com.hazelcast.config.Config;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.EntryProcessor;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.IdentifiedDataSerializable;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An entry of Hazelcast's map and that map's lock, at their best: each process is a member and no
 * client, an entry processor counts in one round trip, values are kept as objects, and there are no
 * backups, since jshmem keeps none either.
 */
final class SharedInHazelcast implements Shared {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String MAP = "shared";
  private static final int FACTORY = 1;
  private static final Increment INCREMENT = new Increment();

  private final HazelcastInstance member;
  private final IMap<String, Long> map;

  /** Collective. PE 0 founds the cluster, and then tells the other its port. */
  SharedInHazelcast(Shmem shmem) {
    String cluster =
        "benchmark" + shmem.world().reduce(Reduction.XOR, ThreadLocalRandom.current().nextLong());
    if (shmem.myPe() == 0) {
      member = Hazelcast.newHazelcastInstance(config(cluster));
      shmem
          .world()
          .reduce(Reduction.MAX, member.getCluster().getLocalMember().getAddress().getPort());
    } else {
      Config config = config(cluster);
      long port = shmem.world().reduce(Reduction.MAX, 0);
      config.getNetworkConfig().getJoin().getTcpIpConfig().addMember(LOOPBACK + ":" + port);
      member = Hazelcast.newHazelcastInstance(config);
      if (member.getCluster().getMembers().size() != 2) {
        throw new IllegalStateException("the members did not form one cluster");
      }
    }
    // Partitions are given out at the first use, and by then both members should be there.
    shmem.barrierAll();
    map = member.getMap(MAP);
  }

  @Override
  public long count() {
    return map.executeOnKey("counter", INCREMENT);
  }

  @Override
  public void lockAndUnlock() {
    map.lock("lock");
    map.unlock("lock");
  }

  @Override
  public void close() {
    member.getLifecycleService().terminate();
  }

  /** By default Hazelcast phones home, probes for clouds, and listens on every interface. */
  private static Config config(String cluster) {
    Config config =
        new Config()
            .setClusterName(cluster)
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.local.localAddress", LOOPBACK)
            .setProperty("hazelcast.logging.type", "none")
            .setProperty("hazelcast.wait.seconds.before.join", "0");
    config.getNetworkConfig().setPort(0).setPortAutoIncrement(false);
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true);
    config.getMetricsConfig().setEnabled(false);
    config
        .getMapConfig(MAP)
        .setBackupCount(0)
        .setInMemoryFormat(InMemoryFormat.OBJECT)
        .setStatisticsEnabled(false);
    config.getSerializationConfig().addDataSerializableFactory(FACTORY, _ -> INCREMENT);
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
    public @Nullable EntryProcessor<String, Long, Long> getBackupProcessor() {
      return null;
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
