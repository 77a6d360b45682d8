package io.jshmem.control.rejoin;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class RejoinInfoTest {
  @Test
  void aReportHasEachEntryOnceAndTheNamesUnderTheirOwnKeys() {
    RejoinInfo info =
        new RejoinInfo(
            Map.of("key", "shared"),
            Map.of("key", "heap"),
            Map.of("key", "names", "orphan 2/path", "file"),
            Map.of("key", "transports"));
    assertThat(info.report()).hasSize(5).containsEntry("key", "names");
    assertThat(RejoinInfo.of(info.report())).isEqualTo(info);
  }
}
