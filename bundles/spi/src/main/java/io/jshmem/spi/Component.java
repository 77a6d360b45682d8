package io.jshmem.spi;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * What the runtime needs to select a component. One instance may serve several PEs of a JVM at
 * once, so it must be thread-safe and keep a PE's state in the objects that it opens.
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
