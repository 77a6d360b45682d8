package io.jshmem.launcher.embed;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Scratch folders. */
public final class Folders {
  private Folders() {}

  /** Creates a temporary folder that only this user can enter. */
  public static Path createPrivate() throws IOException {
    return Files.createTempDirectory("jshmem-").toAbsolutePath();
  }

  /** Removes a file or a tree as far as it can; other processes may be doing the same. */
  public static void delete(Path path) {
    File[] children = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
    if (children != null) {
      Arrays.stream(children).forEach(child -> delete(child.toPath()));
    }
    var _ = path.toFile().delete();
  }
}
