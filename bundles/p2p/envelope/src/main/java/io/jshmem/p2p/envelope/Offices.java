package io.jshmem.p2p.envelope;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** The offices of one JVM. Thread-safe. */
final class Offices {
  /** Weak, because that of a PE which was declared dead, or failed to start, is never closed. */
  private final Set<Office> open = Collections.newSetFromMap(new WeakHashMap<>());

  synchronized void add(Office office) {
    open.add(office);
  }

  synchronized void remove(Office office) {
    open.remove(office);
  }

  synchronized @Nullable Office find(long token) {
    return open.stream().filter(office -> office.token == token).findFirst().orElse(null);
  }
}
