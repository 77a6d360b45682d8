package io.jshmem.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SalvageTest {
  @Test
  void aDecisionReplacesTheLastOneAndConcernsOnePe(@TempDir Path store) throws IOException {
    Salvage.DROP.request(store, 1);
    Salvage.ZERO.request(store, 1);
    assertThat(Salvage.pending(store, 1)).contains(Salvage.ZERO);
    assertThat(Salvage.pending(store, 11)).isEmpty();
    Salvage.clear(store, 1);
    assertThat(store).isEmptyDirectory();
  }
}
