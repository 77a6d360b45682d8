package io.jshmem.launcher.protocol;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * Holds a folder open, which gives it a short second path in /proc. Its own path may be too long
 * for a Unix socket, which allows 107 bytes, or contain a colon, which a class path does not allow.
 */
public final class FolderAlias implements Closeable {
  private final FileChannel descriptor;
  private final Path alias;

  /** Takes a folder that no other thread has open. */
  public FolderAlias(Path folder) throws IOException {
    descriptor = FileChannel.open(folder);
    try {
      alias = aliasOf(folder);
    } catch (IOException e) {
      descriptor.close();
      throw e;
    }
  }

  /** Returns the second path. This user's other processes can use it too. */
  public Path alias() {
    return alias;
  }

  @Override
  public void close() throws IOException {
    descriptor.close();
  }

  /** Searches /proc, because the JDK does not reveal a descriptor's number. */
  private static Path aliasOf(Path folder) throws IOException {
    Path target = folder.toRealPath();
    try (DirectoryStream<Path> links =
        Files.newDirectoryStream(Path.of("/proc/self/fd").toRealPath())) {
      for (Path link : links) {
        try {
          if (Files.readSymbolicLink(link).equals(target)) {
            return link;
          }
        } catch (NoSuchFileException e) {
          // Another thread has closed that one.
        }
      }
    }
    throw new NoSuchFileException(folder.toString());
  }
}
