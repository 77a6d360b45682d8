package io.jshmem.runtime.control;

import java.util.List;
import java.util.Map;

/**
 * A business that a chair's failure may leave half done. {@link Succession} brings it to one state
 * on all survivors. For the control thread.
 */
public interface Estate {
  /** Returns how far this PE has come, under keys that no other estate uses. */
  default Map<String, String> report() {
    return Map.of();
  }

  /** Finishes what any survivor may have shown to its program, and undoes the rest. */
  default void settle(List<Map<String, String>> reports) {}

  /** Learns that all have settled. */
  default void resume() {}
}
