package io.jshmem.runtime.select;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.config.Settings;
import java.util.stream.Stream;

/**
 * Says when a job needs the components that default settings never select. An embedded framework
 * starts their bundles only then, as each bundle adds to every PE's start-up.
 */
public final class DeferredComponents {
  private DeferredComponents() {}

  /** Returns whether settings name, or might select, a component that is not in the catalog. */
  public static boolean areNeeded(Settings settings, Catalog catalog) {
    try {
      settings.requireValid(catalog.parameters());
    } catch (StartupException e) {
      // It may be a deferred component's parameter. If not, the error should suggest those too.
      return true;
    }
    return settings.get(Parameters.DEBUG)
        || !settings.get(Parameters.ON_FAILURE).equals("abort")
        || ConfiguredJob.isOpen(settings)
        || Stream.of(Framework.BOOTSTRAP, Framework.CONSENSUS, Framework.MEMHEAP, Framework.LOCK)
            .anyMatch(framework -> isChosen(framework, settings, catalog));
  }

  private static boolean isChosen(Framework<?> framework, Settings settings, Catalog catalog) {
    return settings.isSet(catalog.filter(framework))
        || catalog.of(framework).stream()
            .anyMatch(component -> settings.isSet(Catalog.priority(framework, component)));
  }
}
