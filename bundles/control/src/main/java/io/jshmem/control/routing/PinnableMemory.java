package io.jshmem.control.routing;

import static java.util.Objects.requireNonNull;

import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.spi.Job;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How much of a PE's region a device may pin. Linux refuses to pin a writable mapping of a file on
 * a disk, or in older versions may lose the device's writes. And pinned pages are never given back,
 * so the folder must have room for all that the PEs of this host may ever use. Thread-safe.
 */
final class PinnableMemory {
  private final Job job;
  private final Regions regions;

  /** Computed once, because pages that were pinned stay, and count as used space from then on. */
  private long bytes = -1;

  PinnableMemory(Job job, Regions regions) {
    this.job = job;
    this.regions = regions;
  }

  /** Returns the number of bytes, from the region's start. */
  synchronized long bytes() {
    if (bytes < 0) {
      bytes = compute();
    }
    return bytes;
  }

  private long compute() {
    long wanted =
        regions.memory().byteSize()
            - (job.get(Parameters.STORE).isPresent() ? regions.namedFileBytes() : 0);
    Path folder = requireNonNull(Path.of(requireNonNull(regions.info().get("path"))).getParent());
    String fault;
    try {
      FileStore store = Files.getFileStore(folder);
      if (!store.type().equals("tmpfs")) {
        fault = "is not on tmpfs";
      } else if (store.getUsableSpace() < wanted
          || store.getTotalSpace() / regions.sameHostPes().count() < wanted) {
        fault = "has no room for all " + wanted + " bytes of each PE here";
      } else {
        return wanted;
      }
    } catch (IOException e) {
      fault = "cannot be examined (" + e + ")";
    }
    job.log(
        System.Logger.Level.WARNING,
        "the network card cannot write the heap by itself, so this PE's thread serves its peers' puts and gets: "
            + folder
            + " "
            + fault
            + "; see memheap.directory");
    return 0;
  }
}
