package io.jshmem.launcher.cli;

import io.jshmem.internal.BackupFile;
import io.jshmem.launcher.run.LaunchException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.zip.ZipException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = {
      "Makes a store from a backup.",
      "Start a job with that folder as its memheap.path. The replicated objects fit a job of any"
          + " size, and the named arrays one of the same size. Across hosts, restore on each."
    },
    footer = {"%nExample:", "  jshmem restore shop.backup /var/lib/shop"})
final class RestoreCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "FILE", description = "What `jshmem backup` has written.")
  private Path file = Path.of("");

  @Parameters(index = "1", paramLabel = "FOLDER", description = "A folder that is new or empty.")
  private Path folder = Path.of("");

  @Override
  public Integer call() {
    if (!Files.isRegularFile(file)) {
      throw new LaunchException(file + " is not a file");
    }
    try {
      BackupFile.restore(file, folder);
    } catch (DirectoryNotEmptyException e) {
      throw new LaunchException(folder + " is not empty; restore into a new folder");
    } catch (FileAlreadyExistsException e) {
      throw new LaunchException(folder + " is not a folder");
    } catch (ZipException | EOFException e) {
      throw new LaunchException(file + " is no backup, or is damaged: " + e.getMessage());
    } catch (IOException e) {
      throw new LaunchException("cannot restore " + file + " into " + folder + ": " + e);
    }
    System.out.println("start the job with memheap.path=" + folder);
    return 0;
  }
}
