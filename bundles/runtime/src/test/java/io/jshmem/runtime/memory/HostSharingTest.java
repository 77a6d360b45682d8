package io.jshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which PEs compete for a host's cores and for its /dev/shm. */
final class HostSharingTest {
  @Test
  void onlyPesThatMayRunOnTheSameCoreOverlap() {
    List<CpuSet> sets =
        Stream.of("00000000,00000001", "00000001,00000000", "00000000,00000006", "4")
            .map(CpuSet::parse)
            .toList();
    assertThat(sets.stream().map(set -> set.countOverlapping(sets)))
        .containsExactly(1L, 1L, 2L, 2L);
  }

  @Test
  void aPeersInfoGivesItsCores() throws IOException {
    CpuSet own = CpuSet.ofThisProcess();
    assertThat(CpuSet.of(own.info())).isEqualTo(own);
    assertThat(own.mask().bitCount())
        .isGreaterThanOrEqualTo(Runtime.getRuntime().availableProcessors());
  }

  @Test
  void pesOfOtherHostsNeedNoRoomHere() {
    Map<String, String> here = SharedMemory.info();
    List<Map<String, String>> infos =
        List.of(here, Map.of("shared memory", "another 25"), SharedMemory.info());
    assertThat(SharedMemory.users(infos, 0)).isEqualTo(2);
    assertThat(SharedMemory.users(infos, 1)).isEqualTo(1);
  }
}
