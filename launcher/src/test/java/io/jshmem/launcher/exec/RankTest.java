package io.jshmem.launcher.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.run.LaunchException;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RankTest {
  private static final String OPEN_MPI = "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4";
  private static final String SLURM = "SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=5 SLURM_JOB_ID=77";

  @Test
  void openMpiGivesTheRankTheSizeAndAName() {
    assertThat(find(OPEN_MPI + " PMIX_NAMESPACE=prte@1"))
        .isEqualTo(new Rank(2, OptionalInt.of(4), Optional.of("mpirun-prte@1"), 4, false));
  }

  @Test
  void aJobOfOpenMpiSpansHostsIfSomeRanksAreElsewhere() {
    Rank rank = find(OPEN_MPI + " OMPI_COMM_WORLD_LOCAL_SIZE=3");
    assertThat(rank.spansHosts()).isTrue();
    assertThat(rank.pesOnHost()).isEqualTo(3);
  }

  @Test
  void openMpi4sKeyTellsJobsApartAndStaysOutOfTheName() {
    String job = OPEN_MPI + " PMIX_NAMESPACE=1 OMPI_MCA_orte_precondition_transports=";
    assertThat(find(job + "hush").job().orElseThrow())
        .doesNotContain("hush")
        .isEqualTo(find(job + "hush").job().orElseThrow())
        .isNotEqualTo(find(job + "other").job().orElseThrow());
  }

  @Test
  void eachStepOfSlurmIsAJobOfItsOwn() {
    assertThat(find(SLURM + " SLURM_STEP_ID=3 SLURM_STEP_NUM_NODES=3"))
        .isEqualTo(new Rank(5, OptionalInt.of(8), Optional.of("slurm-77.3"), 3, true));
  }

  @Test
  void theInnermostLauncherCounts() {
    assertThat(find(SLURM + " JOB_COMPLETION_INDEX=7").pe()).isEqualTo(5);
    assertThat(find(SLURM + " " + OPEN_MPI).pe()).isEqualTo(2);
    assertThat(find(SLURM + " PMI_RANK=1 PMI_SIZE=2 MPI_LOCALNRANKS=1").pe()).isEqualTo(1);
  }

  @Test
  void slurmsOwnPmiVariablesDoNotHideItsStep() {
    assertThat(find(SLURM + " PMI_RANK=5 PMI_SIZE=8").job()).contains("slurm-77.0");
  }

  @Test
  void fluxIsReadThroughPmi() {
    assertThat(find("PMI_RANK=3 PMI_SIZE=4 FLUX_JOB_NNODES=2 FLUX_JOB_ID=f1"))
        .isEqualTo(new Rank(3, OptionalInt.of(4), Optional.of("pmi-f1"), 2, true));
  }

  @Test
  void aGivenNumberCountsInAShellOfSlurmButNotInALargerStep() {
    Optional<String> given = Optional.of("3");
    assertThat(
            Rank.find(variables("SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0"), given).orElseThrow().pe())
        .isEqualTo(3);
    assertThat(Rank.find(variables(SLURM), given).orElseThrow().pe()).isEqualTo(5);
  }

  @Test
  void kubernetesGivesOnlyTheNumber() {
    assertThat(find("JOB_COMPLETION_INDEX=7"))
        .isEqualTo(new Rank(7, OptionalInt.empty(), Optional.empty(), 1, false));
  }

  @Test
  void aBatchScriptOfSlurmIsNoPe() {
    assertThat(Rank.find(variables("SLURM_PROCID=0 SLURM_NTASKS=4"), Optional.empty())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "", "-1", "16385", "99999999999", "1.0"})
  void aBadNumberIsRefusedWithItsVariable(String text) {
    assertThatThrownBy(() -> find("JOB_COMPLETION_INDEX=" + text))
        .isInstanceOf(LaunchException.class)
        .hasMessageContaining("JOB_COMPLETION_INDEX should be a number");
  }

  private static Rank find(String variables) {
    return Rank.find(variables(variables), Optional.empty()).orElseThrow();
  }

  private static Map<String, String> variables(String text) {
    return Stream.of(text.split(" ", -1))
        .map(variable -> variable.split("=", 2))
        .collect(Collectors.toMap(sides -> sides[0], sides -> sides[1]));
  }
}
