package io.jshmem.runtime.config;

import io.jshmem.spi.Parameter;
import java.util.Locale;
import java.util.regex.Pattern;

/** A value that a source gives for a name, and where that is. Neither has been checked yet. */
public record Setting(String name, String text, String origin, boolean fromEnvironment) {
  /** Includes the no-break spaces and byte-order marks that pasting and joining files leave. */
  private static final Pattern STRAY =
      Pattern.compile("^[\\h\\v\\uFEFF]+|(?<![\\h\\v])[\\h\\v]++$");

  static Setting of(String name, String text, String origin) {
    return new Setting(tidy(name).toLowerCase(Locale.ROOT), tidy(text), origin, false);
  }

  static Setting ofVariable(String name, String text, String variable) {
    return new Setting(name, tidy(text), "the environment variable " + variable, true);
  }

  static String tidy(String text) {
    return STRAY.matcher(text).replaceAll("");
  }

  /** Returns a parameter's name as this setting's source spells it. */
  String spell(String parameter) {
    return fromEnvironment ? variableOf(parameter) : parameter;
  }

  static String variableOf(String parameter) {
    return Sources.VARIABLE_PREFIX
        + parameter.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  /** Returns whether both give a name the same value, if on different lines. */
  public boolean saysSameAs(Setting other) {
    return name.equals(other.name) && text.equals(other.text);
  }

  boolean sets(Parameter<?> parameter) {
    return name.equals(spell(parameter.name()));
  }

  /** Leaves out the value, which may be the secret. */
  @Override
  public String toString() {
    return name + " from " + origin;
  }
}
