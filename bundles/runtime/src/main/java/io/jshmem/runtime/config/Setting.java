package io.jshmem.runtime.config;

import io.jshmem.StartupException;
import io.jshmem.internal.Values;
import io.jshmem.spi.Parameter;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One name and value from a source, and its origin. Neither has been validated yet.
 *
 * @param ambiguity why a file's line could be read in two ways, if its parameter takes any text
 */
public record Setting(
    String name, String text, String origin, Source source, Optional<String> ambiguity) {
  /** The kinds of source that differ in how they are read. */
  public enum Source {
    FILE,
    ENVIRONMENT,
    OTHER
  }

  /** The parameter types whose values never contain a quote or a comment marker. */
  private static final Set<String> BARE_TYPES =
      Set.of(
          "flag",
          "number",
          "size",
          "duration",
          "choice",
          "components",
          "addresses",
          "list",
          "range");

  /** Space at either end, including no-break spaces and byte-order marks from pasted text. */
  private static final Pattern OUTER_SPACE =
      Pattern.compile("^[\\h\\v\\uFEFF]+|(?<![\\h\\v])[\\h\\v]++$");

  static Setting of(String name, String text, String origin) {
    return new Setting(
        trim(name).toLowerCase(Locale.ROOT), trim(text), origin, Source.OTHER, Optional.empty());
  }

  static Setting ofLine(String name, String text, String origin, Optional<String> ambiguity) {
    return new Setting(
        trim(name).toLowerCase(Locale.ROOT), trim(text), origin, Source.FILE, ambiguity);
  }

  static Setting ofVariable(String name, String text, String variable) {
    String origin = "the environment variable " + variable;
    return new Setting(name, trim(text), origin, Source.ENVIRONMENT, Optional.empty());
  }

  /** Returns the value without the quotes and the comment that this parameter's type rules out. */
  String textFor(Parameter<?> parameter) {
    if (BARE_TYPES.contains(parameter.type())) {
      return trim(Values.bare(text));
    }
    if (parameter.type().equals("path")) {
      // ConfigFile has already stripped a file's line, before it resolved the escapes.
      WrittenValue path = WrittenValue.of(text);
      return Values.expandHome(
          source == Source.FILE || path.hasAmbiguousComment() ? text : path.body());
    }
    return text;
  }

  /** Throws if the value is ambiguous, as a wrong guess would give another name or path. */
  void requireUnambiguous(Parameter<?> parameter) {
    if (ambiguity.isPresent() && !BARE_TYPES.contains(parameter.type())) {
      throw new StartupException(
          origin + ": the value of " + Spelling.quote(name) + " " + ambiguity.get());
    }
  }

  static String trim(String text) {
    return OUTER_SPACE.matcher(text).replaceAll("");
  }

  /** Returns a parameter's name as this setting's source spells it. */
  String spell(String parameter) {
    return source == Source.ENVIRONMENT ? variableOf(parameter) : parameter;
  }

  static String variableOf(String parameter) {
    return Sources.VARIABLE_PREFIX
        + parameter.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  /** Returns whether both have the same name and value, wherever they come from. */
  public boolean hasSameNameAndValue(Setting other) {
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
