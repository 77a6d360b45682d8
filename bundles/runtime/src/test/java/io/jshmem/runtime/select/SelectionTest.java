package io.jshmem.runtime.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.runtime.TestJobs;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.Component;
import io.jshmem.spi.Job;
import io.jshmem.spi.MemheapComponent;
import io.jshmem.spi.Parameter;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters, priorities and obstacles, with components that do nothing. */
final class SelectionTest {
  private record Memheap(String name, int priority, Supplier<Optional<String>> check)
      implements MemheapComponent {
    Memheap(String name, int priority) {
      this(name, priority, Optional::empty);
    }

    @Override
    public Optional<String> obstacle(Job job) {
      return check.get();
    }

    @Override
    public Allocator open(long bytes) {
      throw new UnsupportedOperationException();
    }
  }

  private static final Catalog THREE =
      new Catalog(
          List.of(new Memheap("buddy", 30), new Memheap("slab", 10), new Memheap("bestfit", 50)));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "memheap=                  | bestfit buddy slab",
        "memheap=slab,BUDDY        | buddy slab",
        "memheap=^ bestfit ,       | buddy slab",
        "memheap='^slab buddy'     | bestfit",
        "memheap.slab.priority=51  | slab bestfit buddy",
        "memheap.buddy.priority=50 | bestfit buddy slab",
        "memheap.bestfit.priority=10 | buddy bestfit slab"
      })
  void allowedComponentsAreRankedByPriorityAndThenByName(String setting, String ranking) {
    assertThat(select(THREE, setting).eligible())
        .extracting(Component::name)
        .containsExactly(ranking.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "memheap=budy | unknown component 'budy'; the choices are buddy,",
        "memheap=slab,^buddy | ^ stands only once",
        "memheap=^ | it names no component",
        "memheap.slab.priority=high | expected a whole number",
        "memheap=^slab,buddy,bestfit | no memheap component is left: bestfit excluded by memheap=^slab"
      })
  void aBadSelectionIsExplained(String setting, String message) {
    assertThatThrownBy(() -> select(THREE, setting).best()).hasMessageContaining(message);
  }

  @Test
  void aComponentThatCannotRunIsSkippedUnlessItIsTheOnlyOneAllowed() {
    Catalog catalog =
        new Catalog(
            List.of(
                new Memheap("huge", 99, () -> Optional.of("no huge pages")),
                new Memheap("slab", 1)));
    assertThat(select(catalog).best().name()).isEqualTo("slab");
    assertThatThrownBy(() -> select(catalog, "memheap=huge").best())
        .hasMessageContaining("huge cannot run: no huge pages");
  }

  @Test
  void aComponentWhoseCheckThrowsCannotRun() {
    Memheap broken =
        new Memheap(
            "broken",
            1,
            () -> {
              throw new UnsatisfiedLinkError("libnuma");
            });
    assertThat(select(new Catalog(List.of(broken))).toString()).contains("cannot run", "libnuma");
  }

  @Test
  void anExcludedComponentIsNotAsked() {
    Memheap costly =
        new Memheap(
            "costly",
            1,
            () -> {
              throw new AssertionError();
            });
    assertThat(select(new Catalog(List.of(costly)), "memheap=^costly").eligible()).isEmpty();
  }

  @Test
  void aFrameworkWithoutComponentsSaysSo() {
    assertThatThrownBy(() -> select(new Catalog(List.of())).best())
        .hasMessageContaining("none is installed");
  }

  @Test
  void namesMustBePlainAndUnique() {
    assertThatThrownBy(() -> new Catalog(List.of(new Memheap("Best Fit", 1))))
        .hasMessageContaining("use lower-case letters");
    assertThatThrownBy(() -> new Catalog(List.of(new Memheap("slab", 1), new Memheap("slab", 2))))
        .hasMessageContaining("has the name 'slab'");
  }

  @Test
  void theCatalogDeclaresAFilterAndAPriorityForEachComponent() {
    assertThat(THREE.parameters().stream().map(Parameter::name))
        .contains("memheap", "memheap.slab.priority", "job.size")
        .doesNotHaveDuplicates()
        .isSorted();
  }

  @ParameterizedTest
  @CsvSource({
    "memheap.size=1m, false",
    "job.size=4, false",
    "memheap=^bestfit, true",
    "memheap=other, true",
    "memheap.bestfit.priority=0, true",
    "bootstrap.hazelcast.members=a, true",
    "job.on-failure=continue, true",
    "job.name=open, true",
    "log.debug=true, true"
  })
  void deferredComponentsAreNeededOnceASettingCouldSelectOrShowOne(
      String setting, boolean isNeeded) {
    assertThat(DeferredComponents.areNeeded(TestJobs.of(setting).settings(), THREE))
        .isEqualTo(isNeeded);
  }

  private static Selection<MemheapComponent> select(Catalog catalog, String... settings) {
    return new Selection<>(Framework.MEMHEAP, catalog, TestJobs.of(settings));
  }
}
