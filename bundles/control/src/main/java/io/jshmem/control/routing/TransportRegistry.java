package io.jshmem.control.routing;

import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Starts and stops this PE's transports, and holds the table of those in use. Any thread may read
 * it and fence; one thread at a time changes it.
 */
final class TransportRegistry {
  private final Job job;
  private final Function<Job, Region> regions;
  private final Consumer<TransportTable> onChange;
  private final List<RunningTransport> started = new CopyOnWriteArrayList<>();

  /** Those that a dead PE could still reach, and that the next round must restart. */
  private final Set<RunningTransport> unfenced = ConcurrentHashMap.newKeySet();

  private volatile TransportTable table = TransportTable.EMPTY;

  /**
   * Creates it with no transports.
   *
   * @param regions gives the region for a transport that starts with some settings
   * @param onChange is called when other transports are put in use
   */
  TransportRegistry(Job job, Function<Job, Region> regions, Consumer<TransportTable> onChange) {
    this.job = job;
    this.regions = regions;
    this.onChange = onChange;
  }

  TransportTable table() {
    return table;
  }

  void adopt(TransportTable next) {
    table = next;
    onChange.accept(next);
  }

  /** Records a PE's peer info, and returns the new table. */
  TransportTable setInfo(int pe, Map<String, String> info) {
    TransportTable next = table.withInfo(pe, info);
    table = next;
    return next;
  }

  RunningTransport start(SpmlComponent component, Job settings) {
    RunningTransport running = RunningTransport.start(component, regions.apply(settings));
    started.add(running);
    return running;
  }

  void stop(RunningTransport running) {
    try {
      running.transport().close();
    } catch (RuntimeException | LinkageError e) {
      job.log(System.Logger.Level.WARNING, "trouble while stopping " + running.name() + ": " + e);
    }
    synchronized (this) {
      started.remove(running);
      unfenced.remove(running);
    }
  }

  synchronized void fenceFailed() {
    started.stream().filter(running -> !running.transport().fenceRefused()).forEach(unfenced::add);
  }

  boolean hasUnfenced() {
    return !unfenced.isEmpty();
  }

  boolean isUnfenced(RunningTransport running) {
    return unfenced.contains(running);
  }
}
