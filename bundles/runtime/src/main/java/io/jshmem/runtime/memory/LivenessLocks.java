package io.jshmem.runtime.memory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Tells whether a same-host peer can still access mapped memory. Each PE locks its heap file while
 * it has any region mapped, and the kernel keeps that lock through any pause. On a file system
 * without flock, peers check that its descriptor of the file is open instead. Thread-safe.
 */
public final class LivenessLocks implements AutoCloseable {
  private static final String UNLOCKED = "unlocked descriptor";

  /**
   * This process's descriptor of a PE's heap file.
   *
   * @param theirs that PE's own descriptor, if it has no lock
   */
  private record HeapFile(int descriptor, Optional<Path> theirs) {
    boolean isHeld() {
      return theirs.map(this::isSameFile).orElseGet(() -> Descriptors.isLocked(descriptor));
    }

    private boolean isSameFile(Path other) {
      try {
        return Files.isSameFile(other, Path.of("/proc/self/fd/" + descriptor));
      } catch (IOException ended) {
        return false;
      }
    }
  }

  private final Map<Integer, HeapFile> files = new HashMap<>();

  /** Locks this PE's heap file. Returns the peer info that others need to watch this PE. */
  synchronized Map<String, String> lockOwn(int pe, Path ownFile) throws IOException {
    int descriptor = Descriptors.open(ownFile);
    files.put(pe, new HeapFile(descriptor, Optional.empty()));
    return Descriptors.tryLock(descriptor) == Descriptors.Locking.DONE
        ? Map.of()
        : Map.of(UNLOCKED, "/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor);
  }

  /** Starts to watch a PE, given its peer info. */
  synchronized void watch(int pe, Path file, Map<String, String> info) throws IOException {
    forget(pe);
    // Read-only, since the command line takes a process that can write a heap for its PE.
    HeapFile heap =
        new HeapFile(
            Descriptors.openReadOnly(file), Optional.ofNullable(info.get(UNLOCKED)).map(Path::of));
    files.put(pe, heap);
    if (heap.theirs.isPresent() && !heap.isHeld()) {
      throw new IOException(
          "its folder has no flock and its process is out of sight, so its end would go unnoticed;"
              + " set memheap.directory to another folder");
    }
  }

  synchronized void forget(int pe) {
    Optional.ofNullable(files.remove(pe)).ifPresent(heap -> Descriptors.close(heap.descriptor));
  }

  synchronized boolean isHeldBy(int pe) {
    HeapFile heap = files.get(pe);
    return heap != null && heap.isHeld();
  }

  @Override
  public synchronized void close() {
    files.values().forEach(heap -> Descriptors.close(heap.descriptor));
    files.clear();
  }
}
