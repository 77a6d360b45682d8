package io.jshmem.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/**
 * An operator's decision about a PE's damaged files in a store. {@code jshmem salvage} records it
 * as an empty file in the store, and the PE acts on it at its next start.
 */
public enum Salvage {
  /** Parts whose contents are in doubt are lost. */
  DROP,
  /** Contents that are old or changed stay as they are. */
  KEEP,
  /** Parts that are lost, now or from before, start from zero. */
  ZERO;

  /** Returns the decision that a PE has not acted on yet. */
  public static Optional<Salvage> pending(Path folder, int pe) {
    return Arrays.stream(values()).filter(kind -> Files.exists(kind.file(folder, pe))).findFirst();
  }

  /** Removes any decision. */
  public static void clear(Path folder, int pe) throws IOException {
    for (Salvage kind : values()) {
      Files.deleteIfExists(kind.file(folder, pe));
    }
  }

  /** Records this decision, in place of any other. */
  public void request(Path folder, int pe) throws IOException {
    clear(folder, pe);
    Files.createFile(file(folder, pe));
  }

  private Path file(Path folder, int pe) {
    return folder.resolve("pe-" + pe + ".salvage-" + name().toLowerCase(Locale.ROOT));
  }
}
