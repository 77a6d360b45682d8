package io.jshmem.bootstrap.hazelcast;

import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;

/**
 * A map of strings that all PEs of a job can reach. It is not trusted: it may lose an entry, keep a
 * stale one, and hold what others wrote. For one thread at a time.
 */
interface SharedMap extends AutoCloseable {
  /** Puts an entry and returns all entries, or none while the map is unreachable. */
  Map<String, String> putAndGetAll(String key, String text);

  /** Puts an entry and returns one other, unless that is absent or the map unreachable. */
  Map<String, String> putAndGet(String key, String text, String wanted);

  /** Returns an entry's text, unless that is absent or the map unreachable. */
  Optional<String> get(String key);

  /** Puts an entry, which is lost if the map is unreachable. */
  void put(String key, String text);

  /** Returns why the map is unreachable, or why other hosts may not reach it. */
  Optional<String> problem();

  /** Returns whether the last put reached the map. */
  boolean isConnected();

  /**
   * Returns this host's address on the map's network, unless that is loopback. Thread-safe, and
   * does not connect.
   */
  Optional<InetAddress> networkAddress();

  void remove(String key);

  void clear();

  /** Disconnects, until the next put. */
  @Override
  void close();
}
