package io.jshmem.runtime.config;

import io.jshmem.StartupException;
import io.jshmem.spi.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The value of each parameter, and where it came from. Immutable.
 *
 * @param all the settings in order of precedence, the highest first
 */
public record Settings(List<Setting> all) {
  public Settings {
    all = List.copyOf(all);
  }

  /**
   * Throws unless each setting is a valid value of a declared parameter. Lists up to ten errors.
   */
  public void requireValid(List<Parameter<?>> declared) {
    List<String> errors = new ArrayList<>();
    for (Setting setting : all) {
      try {
        Parameter<?> parameter = declaration(setting, declared);
        setting.requireUnambiguous(parameter);
        parse(setting, parameter);
      } catch (StartupException e) {
        errors.add(String.valueOf(e.getMessage()));
      }
      if (errors.size() == 10) {
        break;
      }
    }
    if (!errors.isEmpty()) {
      throw new StartupException(String.join("\n", errors));
    }
  }

  /** Throws unless every setting names a declared parameter. */
  public void requireKnown(List<Parameter<?>> declared) {
    all.forEach(setting -> declaration(setting, declared));
  }

  /** Returns these settings, overridden by the given ones that were set on the running job. */
  public Settings overriddenBy(Map<String, String> set) {
    return new Settings(
        Stream.concat(Sources.ofSet(set).stream(), fromSources().stream()).toList());
  }

  /** Returns what was set on the running job. */
  public Map<String, String> set() {
    return all.stream()
        .filter(setting -> setting.origin().equals(Sources.SET))
        .collect(Collectors.toMap(Setting::name, Setting::text));
  }

  /** Returns all but what was set on the running job. */
  public List<Setting> fromSources() {
    return all.stream().filter(setting -> !setting.origin().equals(Sources.SET)).toList();
  }

  public <T> T get(Parameter<T> parameter) {
    Optional<Setting> setting = effective(parameter);
    return setting.isPresent()
        ? parse(setting.get(), parameter)
        : parameter.parse(defaultText(parameter));
  }

  /**
   * A component may redeclare a parameter of the runtime to read it. The runtime's default wins.
   */
  private static String defaultText(Parameter<?> parameter) {
    for (Parameter<?> own : Parameters.ALL) {
      if (own.name().equals(parameter.name())) {
        return own.defaultText();
      }
    }
    return parameter.defaultText();
  }

  public boolean isSet(Parameter<?> parameter) {
    return effective(parameter).isPresent();
  }

  /** Returns the value that the user gave, ignoring defaults and generated values. */
  <T> Optional<T> given(Parameter<T> parameter) {
    return all.stream()
        .filter(setting -> setting.sets(parameter))
        .filter(setting -> !List.of(Sources.GENERATED, Sources.DEFAULT).contains(setting.origin()))
        .findFirst()
        .map(setting -> parse(setting, parameter));
  }

  /** Returns the value as the user wrote it, or a mask in place of the secret. */
  public String shown(Parameter<?> parameter) {
    String text =
        effective(parameter)
            .map(setting -> setting.textFor(parameter))
            .orElse(parameter.defaultText());
    return parameter.equals(Parameters.JOB_SECRET) && !text.isEmpty() ? "********" : text;
  }

  public String origin(Parameter<?> parameter) {
    return effective(parameter).map(Setting::origin).orElse(Sources.DEFAULT);
  }

  /** Returns the settings of a parameter that a higher source overrides. */
  public List<Setting> overridden(Parameter<?> parameter) {
    return all.stream().filter(setting -> setting.sets(parameter)).skip(1).toList();
  }

  private static Parameter<?> declaration(Setting setting, List<Parameter<?>> declared) {
    return declared.stream()
        .filter(setting::sets)
        .findFirst()
        .orElseThrow(() -> unknown(setting, declared));
  }

  private Optional<Setting> effective(Parameter<?> parameter) {
    return all.stream().filter(setting -> setting.sets(parameter)).findFirst();
  }

  private static <T> T parse(Setting setting, Parameter<T> parameter) {
    try {
      return parameter.parse(setting.textFor(parameter));
    } catch (IllegalArgumentException e) {
      String what = "bad value " + Spelling.quote(setting.text()) + " for " + parameter.name();
      throw new StartupException(setting.origin() + ": " + what + ": " + e.getMessage(), e);
    }
  }

  private static StartupException unknown(Setting setting, List<Parameter<?>> declared) {
    List<String> names =
        declared.stream().map(parameter -> setting.spell(parameter.name())).toList();
    String nearest = Spelling.nearest(setting.name(), names, 3);
    return new StartupException(
        "%s: unknown parameter %s; the nearest are %s (`jshmem info` lists all)"
            .formatted(setting.origin(), Spelling.quote(setting.name()), nearest));
  }
}
