package io.jshmem.launcher.doctor;

import static io.jshmem.launcher.doctor.Finding.Level.FAULT;
import static io.jshmem.launcher.doctor.Finding.Level.NOTE;

import io.jshmem.internal.Engine;
import io.jshmem.launcher.limits.ResourceLimits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks whether this machine has what a job needs. */
public final class Doctor {
  private static final Path SHARED_MEMORY = Path.of("/dev/shm");
  private static final Path DEVICES = Path.of("/sys/class/infiniband");

  private final Engine.Needs needs;
  private final int pes;

  public Doctor(Engine.Needs needs, int pes) {
    this.needs = needs;
    this.pes = pes;
  }

  public List<Finding> examine() throws IOException {
    List<String> ports = ports();
    boolean hasRdma = ports.stream().anyMatch(port -> port.endsWith("ACTIVE"));
    return List.of(
        jdk(), cores(), sharedMemory(), lockedMemory(hasRdma), ucx(), devices(ports, hasRdma));
  }

  /** Always passes, because bin/jshmem refuses a JDK that is too old or has no compiler. */
  private static Finding jdk() {
    return Finding.ok("JDK", Runtime.version() + " in " + System.getProperty("java.home"));
  }

  private Finding cores() {
    int cores = Runtime.getRuntime().availableProcessors();
    String state = cores + " for " + pes + " PEs";
    String remedy =
        "PEs that share a core wait more slowly; start fewer, or give the container more";
    return cores >= pes ? Finding.ok("Cores", state) : Finding.note("Cores", state, remedy);
  }

  private Finding sharedMemory() {
    String subject = SHARED_MEMORY.toString();
    String remedy =
        "until then heaps go to the temporary folder, which is slower if that is on a disk";
    if (!Files.isWritable(SHARED_MEMORY)) {
      return Finding.note(
          subject, "cannot be written", "mount a tmpfs there with mode 1777; " + remedy);
    }
    long free = SHARED_MEMORY.toFile().getUsableSpace();
    long wanted = pes * needs.heapBytes();
    String state = mebibytes(free) + " free; " + pes + " full heaps take " + mebibytes(wanted);
    return free > wanted
        ? Finding.ok(subject, state)
        : Finding.note(
            subject,
            state,
            "lower memheap.size, or enlarge it with `mount -o remount,size=SIZE /dev/shm` or Docker's --shm-size; "
                + remedy);
  }

  private Finding lockedMemory(boolean hasRdma) {
    String subject = "Locked memory";
    Optional<Long> limit = new ResourceLimits().rlimit("locked memory");
    if (limit.isEmpty()) {
      return Finding.ok(subject, "unlimited");
    }
    long bytes = limit.get();
    String state =
        mebibytes(bytes)
            + " allowed; only rdma locks any, what is in use of "
            + mebibytes(needs.regionBytes())
            + " for each PE";
    return bytes > needs.regionBytes()
        ? Finding.ok(subject, state)
        : new Finding(
            hasRdma ? FAULT : NOTE,
            subject,
            state,
            "for rdma, set memlock to unlimited in /etc/security/limits.conf, LimitMEMLOCK=infinity in a systemd unit, or --ulimit memlock=-1 in Docker");
  }

  private Finding ucx() {
    return needs
        .rdmaObstacle()
        .map(obstacle -> Finding.note("UCX", "missing, so there is no rdma", obstacle))
        .orElse(Finding.ok("UCX", "libucp loads"));
  }

  private static Finding devices(List<String> ports, boolean hasRdma) {
    String subject = "RDMA devices";
    if (ports.isEmpty()) {
      return Finding.note(
          subject,
          "none, so other hosts are reached by tcp",
          "if there is a card, load its driver, and give a container /dev/infiniband");
    }
    String state = String.join(", ", ports);
    String remedy = "bring the link up; InfiniBand also needs a subnet manager, such as opensm";
    return hasRdma ? Finding.ok(subject, state) : Finding.note(subject, state, remedy);
  }

  /** Returns texts such as {@code mlx5_0:1 ACTIVE}. */
  private static List<String> ports() throws IOException {
    List<String> ports = new ArrayList<>();
    for (Path device : Files.isDirectory(DEVICES) ? children(DEVICES) : List.<Path>of()) {
      for (Path port : children(device.resolve("ports"))) {
        String state = Files.readString(port.resolve("state")).replaceFirst("\\d+:", "").strip();
        ports.add(device.getFileName() + ":" + port.getFileName() + " " + state);
      }
    }
    return ports;
  }

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    }
  }

  private static String mebibytes(long bytes) {
    return (bytes >> 20) + " MiB";
  }
}
