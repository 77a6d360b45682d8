package io.jshmem.spi;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * What every component tells the runtime, so that it can be selected. One instance may serve
 * several PEs of a JVM at once, so it keeps a PE's state in the objects that it opens. It must be
 * thread-safe; nothing here blocks or is collective.
 */
@ConsumerType
public interface Component {
  /** Returns the name that users select it by: lower-case letters, digits and hyphens. */
  String name();

  /** Returns its default priority. The highest wins, and ties go to the first name. */
  int priority();

  /** Returns its own parameters, each named {@code FRAMEWORK.COMPONENT.something}. */
  default List<Parameter<?>> parameters() {
    return List.of();
  }

  /** Returns the reason why it cannot run here, or nothing if it can. Must not block. */
  default Optional<String> obstacle(Job job) {
    return Optional.empty();
  }
}
