package io.jshmem.runtime.config;

import io.jshmem.StartupException;
import io.jshmem.spi.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The value of each parameter, and where it came from. Immutable. */
public final class Settings {
  private final List<Setting> settings;

  /** Takes the settings, the one that wins first. */
  public Settings(List<Setting> settings) {
    this.settings = List.copyOf(settings);
  }

  /**
   * Throws, with all that is wrong, unless every setting is a valid value of a declared parameter.
   */
  public void requireValid(List<Parameter<?>> declared) {
    List<String> faults = new ArrayList<>();
    for (Setting setting : settings) {
      try {
        parse(
            setting,
            declared.stream()
                .filter(setting::sets)
                .findFirst()
                .orElseThrow(() -> unknown(setting, declared)));
      } catch (StartupException e) {
        faults.add(String.valueOf(e.getMessage()));
      }
      if (faults.size() == 10) {
        break;
      }
    }
    if (!faults.isEmpty()) {
      throw new StartupException(String.join("\n", faults));
    }
  }

  public <T> T get(Parameter<T> parameter) {
    Optional<Setting> setting = winner(parameter);
    return setting.isPresent()
        ? parse(setting.get(), parameter)
        : parameter.parse(parameter.defaultText());
  }

  public boolean isSet(Parameter<?> parameter) {
    return winner(parameter).isPresent();
  }

  /** Returns the value as the user wrote it, or a mask in place of the secret. */
  public String shown(Parameter<?> parameter) {
    String text = winner(parameter).map(Setting::text).orElse(parameter.defaultText());
    return parameter.equals(Parameters.JOB_SECRET) && !text.isEmpty() ? "********" : text;
  }

  public String origin(Parameter<?> parameter) {
    return winner(parameter).map(Setting::origin).orElse("default");
  }

  /** Returns the places whose value for a parameter loses to that of a higher source. */
  public List<String> shadowed(Parameter<?> parameter) {
    return settings.stream()
        .filter(setting -> setting.sets(parameter))
        .skip(1)
        .map(Setting::origin)
        .toList();
  }

  private Optional<Setting> winner(Parameter<?> parameter) {
    return settings.stream().filter(setting -> setting.sets(parameter)).findFirst();
  }

  private static <T> T parse(Setting setting, Parameter<T> parameter) {
    try {
      return parameter.parse(setting.text());
    } catch (IllegalArgumentException e) {
      throw new StartupException(
          setting.origin()
              + ": bad value "
              + Spelling.quote(setting.text())
              + " for "
              + parameter.name()
              + ": "
              + e.getMessage(),
          e);
    }
  }

  private static StartupException unknown(Setting setting, List<Parameter<?>> declared) {
    List<String> names =
        declared.stream().map(parameter -> setting.spell(parameter.name())).toList();
    return new StartupException(
        setting.origin()
            + ": unknown parameter "
            + Spelling.quote(setting.name())
            + "; the nearest are "
            + Spelling.nearest(setting.name(), names, 3)
            + " (`jshmem info` lists all)");
  }
}
