package io.jshmem.bootstrap.hazelcast;

import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;

/**
 * Where the PEs of a job pin up texts. It is trusted with nothing: it may lose a text, keep an old
 * one, and show what strangers wrote. For one thread at a time.
 */
interface Board extends AutoCloseable {
  /** Pins up a text and returns all that are there, or none while the board is out of reach. */
  Map<String, String> swap(String key, String text);

  /** Pins up a text and reads nothing. It is lost while the board is out of reach. */
  void post(String key, String text);

  /** Returns why the board is out of reach, or a doubt that others can reach it. */
  Optional<String> trouble();

  /** Returns whether the last swap or post has reached it. */
  boolean isInReach();

  /**
   * Returns this host's address on the board's network, unless that is loopback. Thread-safe, and
   * does not connect.
   */
  Optional<InetAddress> networkAddress();

  /** Takes a text down. */
  void remove(String key);

  /** Takes every text down. */
  void clear();

  /** Disconnects, until the next swap or post. */
  @Override
  void close();
}
