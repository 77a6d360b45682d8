package io.jshmem.cdi.internal;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Replicated;
import io.jshmem.ReplicatedMap;
import java.util.SortedSet;
import java.util.concurrent.BlockingQueue;

/** The application's {@link Replicated}. Its calls wait for the job, and follow a rejoin. */
final class InjectedReplicated implements Replicated {
  private final ApplicationPe application;

  InjectedReplicated(ApplicationPe application) {
    this.application = application;
  }

  @Override
  public Counter counter(String name) {
    return objects().counter(name);
  }

  @Override
  public <K, V> ReplicatedMap<K, V> map(String name, Codec<K> keys, Codec<V> values) {
    return objects().map(name, keys, values);
  }

  @Override
  public <T> BlockingQueue<T> queue(String name, Codec<T> elements, int capacity) {
    return objects().queue(name, elements, capacity);
  }

  @Override
  public SortedSet<String> names() {
    return objects().names();
  }

  @Override
  public boolean remove(String name) {
    return objects().remove(name);
  }

  private Replicated objects() {
    return application.init().replicated();
  }
}
