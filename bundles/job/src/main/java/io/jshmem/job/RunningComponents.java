package io.jshmem.job;

import io.jshmem.Components;
import io.jshmem.control.routing.Transports;
import io.jshmem.control.swap.Reconfigurations;
import io.jshmem.runtime.AtomicSelection;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.select.Framework;
import io.jshmem.runtime.team.TeamMembers;
import io.jshmem.spi.DirectoryComponent;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The components of a running PE, as its program sees and changes them. */
record RunningComponents(
    LocalPe pe,
    TeamMembers world,
    Map<String, String> atStart,
    Transports transports,
    AtomicSelection atomics,
    Supplier<DirectoryComponent> directory,
    Reconfigurations reconfigurations)
    implements Components {
  @Override
  public String selected(String framework) {
    pe.requireOpen();
    SortedMap<String, String> present = new TreeMap<>(atStart);
    present.put(Framework.SPML.name(), transports.best());
    present.put(Framework.ATOMIC.name(), atomics.name());
    String wanted = framework.strip().toLowerCase(Locale.ROOT);
    present.put(
        Framework.DIRECTORY.name(),
        wanted.equals(Framework.DIRECTORY.name()) ? directory.get().name() : "");
    String component = present.get(wanted);
    if (component == null) {
      throw new IllegalArgumentException(
          "there is no framework "
              + Spelling.quote(framework)
              + "; the frameworks are "
              + String.join(", ", present.keySet()));
    }
    return component;
  }

  @Override
  public String transportTo(int other) {
    pe.requireOpen();
    return world.worldPe(other) == pe.job().pe() ? transports.best() : pe.window(other).transport();
  }

  @Override
  public void set(String parameter, String value) {
    pe.requireOpen();
    reconfigurations.set(Map.of(parameter, value));
  }

  @Override
  public String toString() {
    return "the components of PE " + pe.job().pe();
  }
}
