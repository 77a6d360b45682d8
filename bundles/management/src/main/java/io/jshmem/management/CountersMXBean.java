package io.jshmem.management;

/**
 * A PE's counters in JMX. Accesses through mappings count only with {@code monitor.count-mapped}.
 */
public interface CountersMXBean {
  String getTransport();

  long getSwaps();

  long getFailovers();

  long getPuts();

  long getBytesPut();

  long getGets();

  long getBytesGot();

  long getAtomics();

  int getWaitingThreads();
}
