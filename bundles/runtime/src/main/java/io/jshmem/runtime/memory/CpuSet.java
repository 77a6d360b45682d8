package io.jshmem.runtime.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;

/** The cores that a PE may run on, one bit for each. mpirun and srun give each PE its own. */
record CpuSet(BigInteger mask) {
  private static final String KEY = "cpus";
  private static final String FIELD = "Cpus_allowed:";
  private static final CpuSet ALL = new CpuSet(BigInteger.valueOf(-1));

  static CpuSet ofThisProcess() throws IOException {
    // The file also holds the process's name, which may be in any encoding.
    return Files.readAllLines(Path.of("/proc/self/status"), ISO_8859_1).stream()
        .filter(line -> line.startsWith(FIELD))
        .map(line -> parse(line.substring(FIELD.length())))
        .findFirst()
        .orElse(ALL);
  }

  static CpuSet of(Map<String, String> info) {
    return info.containsKey(KEY) ? parse(info.get(KEY)) : ALL;
  }

  static CpuSet parse(String hex) {
    return new CpuSet(new BigInteger(hex.strip().replace(",", ""), 16));
  }

  Map<String, String> info() {
    return Map.of(KEY, mask.toString(16));
  }

  /** Returns how many of these sets have a core in common with this one. */
  long countOverlapping(Collection<CpuSet> sets) {
    return sets.stream().filter(other -> mask.and(other.mask).signum() != 0).count();
  }
}
