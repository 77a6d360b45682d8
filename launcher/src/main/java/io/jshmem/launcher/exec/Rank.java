package io.jshmem.launcher.exec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.launcher.run.LaunchException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A PE's place in a job that another launcher has started, read from that launcher's variables.
 *
 * @param job a name that no other running job has
 * @param pesOnHost about how many PEs run on this host, or 1 if that is unknown
 */
public record Rank(
    int pe, OptionalInt size, Optional<String> job, int pesOnHost, boolean spansHosts) {
  /** The place of a member of an open job, which gets its number only when it joins. */
  public static final Rank UNNUMBERED = numbered(0);

  private static final int MOST_PES = 16_384;

  /** Asks the innermost launcher first: mpirun may run under Slurm, and either in a pod. */
  public static Optional<Rank> find(Map<String, String> environment, Optional<String> givenPe) {
    if (environment.containsKey("OMPI_COMM_WORLD_RANK")) {
      return Optional.of(openMpi(environment));
    }
    // Only Hydra sets this, and under Slurm its processes inherit the variables of its own step.
    if (environment.containsKey("MPI_LOCALNRANKS") && environment.containsKey("PMI_RANK")) {
      return Optional.of(pmi(environment));
    }
    // Not SLURM_NTASKS, which a batch script has too, though it is no task of a step.
    // A step of one task may be a shell, in which PEs are numbered by hand.
    if (environment.containsKey("SLURM_STEP_NUM_TASKS")
        && (givenPe.isEmpty() || number(environment, "SLURM_STEP_NUM_TASKS") > 1)) {
      return Optional.of(slurm(environment));
    }
    if (environment.containsKey("PMI_RANK")) {
      return Optional.of(pmi(environment));
    }
    if (givenPe.isPresent()) {
      return Optional.of(numbered(number("job.pe", givenPe.get())));
    }
    if (environment.containsKey("JOB_COMPLETION_INDEX")) {
      return Optional.of(numbered(number(environment, "JOB_COMPLETION_INDEX")));
    }
    return Optional.empty();
  }

  private static Rank openMpi(Map<String, String> environment) {
    int size = number(environment, "OMPI_COMM_WORLD_SIZE");
    int pesOnHost = number(environment, "OMPI_COMM_WORLD_LOCAL_SIZE", size);
    // Open MPI 4 hashes its namespace to 16 bits, but it also draws a random key for each job.
    Optional<String> job =
        first(environment, "OMPI_MCA_orte_precondition_transports")
            .map(key -> UUID.nameUUIDFromBytes(key.getBytes(UTF_8)).toString().substring(0, 13))
            .or(() -> first(environment, "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"));
    return new Rank(
        number(environment, "OMPI_COMM_WORLD_RANK"),
        OptionalInt.of(size),
        job.map(id -> "mpirun-" + id),
        pesOnHost,
        pesOnHost < size);
  }

  private static Rank slurm(Map<String, String> environment) {
    int size = number(environment, "SLURM_STEP_NUM_TASKS");
    int hosts = Math.max(1, number(environment, "SLURM_STEP_NUM_NODES", 1));
    return new Rank(
        number(environment, "SLURM_PROCID"),
        OptionalInt.of(size),
        first(environment, "SLURM_JOB_ID")
            .map(id -> "slurm-" + id + "." + first(environment, "SLURM_STEP_ID").orElse("0")),
        Math.ceilDiv(size, hosts),
        hosts > 1);
  }

  private static Rank pmi(Map<String, String> environment) {
    int size = number(environment, "PMI_SIZE");
    int hosts = Math.max(1, number(environment, "FLUX_JOB_NNODES", 1));
    int pesOnHost = number(environment, "MPI_LOCALNRANKS", Math.ceilDiv(size, hosts));
    Optional<String> job =
        first(environment, "PMI_JOBID", "PMI_KVSNAME", "FLUX_JOB_ID")
            .or(() -> pesOnHost < size ? Optional.empty() : pmiDaemon());
    return new Rank(
        number(environment, "PMI_RANK"),
        OptionalInt.of(size),
        job.map(id -> "pmi-" + id),
        pesOnHost,
        pesOnHost < size);
  }

  private static Rank numbered(int pe) {
    return new Rank(pe, OptionalInt.empty(), Optional.empty(), 1, false);
  }

  /** Hydra names no job. On one host, its PEs all descend from one process that has no rank. */
  private static Optional<String> pmiDaemon() {
    Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
    while (ancestor.isPresent() && hasPmiRank(ancestor.get())) {
      ancestor = ancestor.get().parent();
    }
    return ancestor.map(daemon -> Long.toString(daemon.pid()));
  }

  private static boolean hasPmiRank(ProcessHandle process) {
    try {
      byte[] variables = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
      return ("\0" + new String(variables, UTF_8)).contains("\0PMI_RANK=");
    } catch (IOException e) {
      return false; // Another user's, so no wrapper of this PE.
    }
  }

  private static Optional<String> first(Map<String, String> environment, String... variables) {
    return Stream.of(variables)
        .flatMap(name -> Stream.ofNullable(environment.get(name)))
        .findFirst();
  }

  private static int number(Map<String, String> environment, String variable, int otherwise) {
    return environment.containsKey(variable) ? number(environment, variable) : otherwise;
  }

  private static int number(Map<String, String> environment, String variable) {
    return number("the environment variable " + variable, environment.getOrDefault(variable, ""));
  }

  private static int number(String source, String text) {
    if (!text.strip().matches("\\d{1,9}") || Integer.parseInt(text.strip()) > MOST_PES) {
      throw new LaunchException(
          source + " should be a number from 0 to " + MOST_PES + ", but is '" + text + "'");
    }
    return Integer.parseInt(text.strip());
  }
}
