package io.jshmem.runtime.memory;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a neighbour can still touch mapped memory. Each PE locks its heap's file for as
 * long as it has any region mapped, and the kernel keeps that lock through any pause. Thread-safe.
 */
final class Lifelines implements AutoCloseable {
  private final Map<Integer, Integer> descriptors = new HashMap<>();

  synchronized void hold(int pe, Path ownFile) throws IOException {
    follow(pe, ownFile);
    if (!Descriptors.tryLock(requireNonNull(descriptors.get(pe)))) {
      throw new IOException(ownFile + " cannot be locked");
    }
  }

  synchronized void follow(int pe, Path file) throws IOException {
    forget(pe);
    descriptors.put(pe, Descriptors.open(file));
  }

  synchronized void forget(int pe) {
    Optional.ofNullable(descriptors.remove(pe)).ifPresent(Descriptors::close);
  }

  synchronized boolean isHeldBy(int pe) {
    Integer descriptor = descriptors.get(pe);
    return descriptor != null && Descriptors.isLocked(descriptor);
  }

  @Override
  public synchronized void close() {
    descriptors.values().forEach(Descriptors::close);
    descriptors.clear();
  }
}
