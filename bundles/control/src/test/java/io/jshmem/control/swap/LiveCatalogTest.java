package io.jshmem.control.swap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.control.Fakes;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.select.Catalog;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.select.Selection;
import io.jshmem.spi.LockComponent;
import io.jshmem.spi.Parameter;
import io.jshmem.spi.SpmlComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class LiveCatalogTest {
  private static final Parameter<Integer> PORT = Parameter.number("spml.tcp.port", 0, 0, 99, "");

  private final SpmlComponent tcp = tcp();
  private final LockComponent lock =
      Fakes.stub(LockComponent.class, Map.of("name", "queue", "priority", 1));
  private final List<SpmlComponent> installed = new ArrayList<>(List.of(tcp));
  private final LiveCatalog live =
      new LiveCatalog(
          Fakes.stub(ComponentContainer.class, Map.of("transports", installed)),
          new Catalog(List.of(tcp, lock)),
          Fakes.job(Map.of()));

  @Test
  void reportsEachChangeOnce() {
    assertThat(live.refresh()).isFalse();
    installed.clear();
    assertThat(live.refresh()).isTrue();
    assertThat(live.refresh()).isFalse();
    installed.add(tcp);
    assertThat(live.refresh()).isTrue();
    assertThat(live.catalog().all()).containsExactly(lock, tcp);
  }

  @Test
  void aStoppedTransportCannotRunButItsSettingsStayValid() {
    installed.clear();
    live.refresh();
    ConfiguredJob job = Fakes.job(Map.of("spml", "tcp", "spml.tcp.port", "7"));
    job.settings().requireValid(live.catalog().parameters());
    assertThatThrownBy(new Selection<>(Framework.SPML, live.catalog(), job)::best)
        .hasMessageContaining("tcp cannot run: its bundle is not running");
  }

  @Test
  void nothingOfAStoppedBundleIsKept() {
    installed.clear();
    live.refresh();
    assertThat(live.catalog().all()).doesNotContain(tcp);
    assertThat(live.catalog().parameters()).noneMatch(PORT::equals);
  }

  @Test
  void theLaterOfTwoVersionsCounts() {
    SpmlComponent later = tcp();
    installed.add(later);
    assertThat(live.refresh()).isTrue();
    assertThat(live.catalog().of(Framework.SPML)).containsExactly(later);
  }

  private static SpmlComponent tcp() {
    return Fakes.stub(
        SpmlComponent.class, Map.of("name", "tcp", "priority", 5, "parameters", List.of(PORT)));
  }
}
