package io.jshmem.bootstrap.hazelcast;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientConnectionStrategyConfig;
import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Starts Hazelcast members and clients that are small, log nothing and talk only to the listed
 * addresses. By default Hazelcast phones home, probes cloud metadata services, and listens on every
 * interface.
 */
final class HazelcastInstances {
  private static final ClassLoader LOADER = Hazelcast.class.getClassLoader();

  private static final Map<String, String> MEMBER_PROPERTIES =
      Map.ofEntries(
          Map.entry("hazelcast.phone.home.enabled", "false"),
          Map.entry("hazelcast.socket.bind.any", "false"),
          // Or a system property of these names would win over that one.
          Map.entry("hazelcast.socket.server.bind.any", "false"),
          Map.entry("hazelcast.socket.client.bind.any", "false"),
          Map.entry("hazelcast.logging.type", "none"),
          Map.entry("hazelcast.shutdownhook.enabled", "false"),
          Map.entry("hazelcast.health.monitoring.level", "OFF"),
          Map.entry("hazelcast.wait.seconds.before.join", "0"),
          // Members that start at once may each found a cluster; these find each other again.
          Map.entry("hazelcast.merge.first.run.delay.seconds", "1"),
          Map.entry("hazelcast.merge.next.run.delay.seconds", "1"),
          Map.entry("hazelcast.max.join.seconds", "20"),
          Map.entry("hazelcast.max.no.heartbeat.seconds", "20"),
          Map.entry("hazelcast.socket.connect.timeout.seconds", "3"),
          Map.entry("hazelcast.operation.call.timeout.millis", "10000"),
          Map.entry("hazelcast.partition.count", "3"),
          Map.entry("hazelcast.operation.thread.count", "2"),
          Map.entry("hazelcast.operation.generic.thread.count", "2"),
          Map.entry("hazelcast.io.thread.count", "1"),
          Map.entry("hazelcast.event.thread.count", "1"));

  private static final Map<String, String> CLIENT_PROPERTIES =
      Map.of(
          "hazelcast.logging.type", "none",
          "hazelcast.discovery.enabled", "false",
          "hazelcast.client.heartbeat.timeout", "20000",
          "hazelcast.client.invocation.timeout.seconds", "10",
          "hazelcast.client.event.thread.count", "1");

  private HazelcastInstances() {}

  static HazelcastInstance member(
      String cluster, InetSocketAddress own, List<InetSocketAddress> members) {
    Config config = new Config().setClusterName(cluster).setClassLoader(LOADER);
    MEMBER_PROPERTIES.forEach(config::setProperty);
    config.setProperty("hazelcast.local.localAddress", own.getAddress().getHostAddress());
    config
        .getNetworkConfig()
        .setPort(own.getPort())
        .setPortAutoIncrement(false)
        .setReuseAddress(true);
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig()
        .setEnabled(members.size() > 1)
        .setConnectionTimeoutSeconds(2)
        .setMembers(members.stream().map(MemberAddresses::show).toList());
    config.getMetricsConfig().setEnabled(false);
    // Members tell each other to try again by exceptions, which Hazelcast serializes Java's way.
    allowOnly(config.getSerializationConfig(), "com.hazelcast.", "java.lang.", "[Ljava.lang.")
        .getWhitelist()
        .addClasses("java.util.Collections$EmptyList", "java.util.ArrayList");
    return start(() -> Hazelcast.newHazelcastInstance(config));
  }

  /** Gives up within seconds, and when it loses its member, so that the caller can choose again. */
  static HazelcastInstance client(String cluster, List<InetSocketAddress> members) {
    ClientConfig config = new ClientConfig().setClusterName(cluster).setClassLoader(LOADER);
    CLIENT_PROPERTIES.forEach(config::setProperty);
    config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
    config.getNetworkConfig().setAddresses(members.stream().map(MemberAddresses::show).toList());
    // Or it would also connect to whatever addresses the member names.
    config.getNetworkConfig().getClusterRoutingConfig().setRoutingMode(RoutingMode.SINGLE_MEMBER);
    config
        .getConnectionStrategyConfig()
        .setReconnectMode(ClientConnectionStrategyConfig.ReconnectMode.OFF)
        .getConnectionRetryConfig()
        .setInitialBackoffMillis(100)
        .setMaxBackoffMillis(500)
        .setClusterConnectTimeoutMillis(3000);
    config.getMetricsConfig().setEnabled(false);
    allowOnly(config.getSerializationConfig());
    return start(() -> HazelcastClient.newHazelcastClient(config));
  }

  private static JavaSerializationFilterConfig allowOnly(
      SerializationConfig serialization, String... prefixes) {
    JavaSerializationFilterConfig filter = refusingAll();
    filter.getWhitelist().addPrefixes(prefixes);
    serialization.setJavaSerializationFilterConfig(filter);
    serialization.getCompactSerializationConfig().setZeroConfigFilter(refusingAll());
    return filter;
  }

  private static JavaSerializationFilterConfig refusingAll() {
    JavaSerializationFilterConfig filter =
        new JavaSerializationFilterConfig().setDefaultsDisabled(true);
    // An empty list would allow every class.
    filter.getWhitelist().addClasses(Void.class.getName());
    return filter;
  }

  private static HazelcastInstance start(Supplier<HazelcastInstance> factory) {
    return HazelcastThreads.call(
        () -> {
          // For what it logs before it has read its configuration, unless it has a log already.
          var _ = com.hazelcast.logging.Logger.newLoggerFactory("none");
          return factory.get();
        });
  }
}
