package io.jshmem.runtime.job;

import io.jshmem.StartupException;
import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.select.Framework;
import io.jshmem.spi.Component;
import io.jshmem.spi.Parameter;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What must be the same on every PE, checked before anything is built on it. */
final class Agreement {
  private static final String ORIGIN = "origin of ";

  private Agreement() {}

  static Map<String, String> card(ConfiguredJob job, Choices choices) {
    Map<String, String> card = new LinkedHashMap<>();
    card.put("protocol", Long.toString(RegionLayout.VERSION));
    choices
        .names()
        .forEach(
            (framework, component) -> {
              card.put(framework, component);
              Parameter<String> filter = Parameter.text(framework, "", "");
              card.put(
                  ORIGIN + framework,
                  job.settings().isSet(filter) ? job.settings().origin(filter) : "by priority");
            });
    for (Parameter<?> shared :
        List.of(
            Parameters.HEAP_SIZE,
            Parameters.PRIVATE_SIZE,
            Parameters.NAMED_SIZE,
            Parameters.ON_FAILURE,
            Parameters.NETWORK,
            Parameters.ATOMIC_SWAPPABLE)) {
      card.put(shared.name(), job.get(shared).toString());
      card.put(ORIGIN + shared.name(), job.settings().origin(shared));
    }
    card.put(
        Parameters.STORE.name(), job.get(Parameters.STORE).isPresent() ? "a folder" : "nothing");
    card.put(
        "the atomic components",
        choices.atomics().stream().map(Component::name).toList().toString());
    card.put(
        Parameters.JOB_SECRET.name(),
        job.hasSecret() ? HexFormat.of().formatHex(job.deriveKey("agreement")) : "");
    return card;
  }

  /** Returns a card as it is once the atomic component has been changed. */
  static Map<String, String> withAtomic(Map<String, String> card, String atomic) {
    return Cards.join(card, Map.of(Framework.ATOMIC.name(), atomic));
  }

  static void require(List<Map<String, String>> cards) {
    for (int pe = 1; pe < cards.size(); pe++) {
      requireSame(0, cards.getFirst(), pe, cards.get(pe));
    }
  }

  static void requireSame(int first, Map<String, String> model, int pe, Map<String, String> card) {
    for (String name : model.keySet()) {
      if (!name.startsWith(ORIGIN) && !Objects.equals(model.get(name), card.get(name))) {
        throw new StartupException(
            name.equals(Parameters.JOB_SECRET.name())
                ? "PE " + pe + " has another job.secret than PE " + first
                : "PE "
                    + pe
                    + " has "
                    + show(card, name)
                    + " but PE "
                    + first
                    + " has "
                    + show(model, name)
                    + "; every PE must have the same");
      }
    }
  }

  private static String show(Map<String, String> card, String name) {
    return name
        + "="
        + card.get(name)
        + (card.containsKey(ORIGIN + name) ? " (" + card.get(ORIGIN + name) + ")" : "");
  }
}
