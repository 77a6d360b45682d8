package io.jshmem.spi;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * The declaration of a setting: its name, type, default and help. Immutable.
 *
 * @param <T> the type of its value
 */
public final class Parameter<T> {
  private final String name;
  private final String type;
  private final String defaultText;
  private final String help;
  private final Function<String, T> parser;

  private Parameter(
      String name, String type, String defaultText, String help, Function<String, T> parser) {
    this.name = name;
    this.type = type;
    this.defaultText = defaultText;
    this.help = help;
    this.parser = parser;
  }

  /**
   * Declares a parameter of a custom type.
   *
   * @param type its name, for the user. A value of the type {@code choice}, {@code list}, {@code
   *     range} or {@code addresses} reaches the parser without quotes and comments
   * @param parser throws an {@link IllegalArgumentException} that says what it expected
   */
  public static <T> Parameter<T> of(
      String name, String type, String defaultText, String help, Function<String, T> parser) {
    return new Parameter<>(name, type, defaultText, help, parser);
  }

  /** Declares a parameter that takes any text. */
  public static Parameter<String> text(String name, String defaultText, String help) {
    return of(name, "text", defaultText, help, text -> text);
  }

  /** Declares a parameter that is true or false. */
  public static Parameter<Boolean> flag(String name, boolean byDefault, String help) {
    return of(name, "flag", Boolean.toString(byDefault), help, Parsers::flag);
  }

  /** Declares a whole number within bounds. */
  public static Parameter<Integer> number(
      String name, int byDefault, int least, int most, String help) {
    String defaultText = Integer.toString(byDefault);
    return of(name, "number", defaultText, help, text -> Parsers.number(text, least, most));
  }

  /** Declares a number of bytes within bounds, written such as {@code 512m} or {@code 1.5G}. */
  public static Parameter<Long> size(
      String name, String defaultText, long least, long most, String help) {
    return of(name, "size", defaultText, help, text -> Parsers.size(text, least, most));
  }

  /** Declares a length of time, written such as {@code 500ms}, {@code 30s} or {@code 2m}. */
  public static Parameter<Duration> duration(String name, String defaultText, String help) {
    return of(name, "duration", defaultText, help, Parsers::duration);
  }

  /** Declares a path that is unset by default. */
  public static Parameter<Optional<Path>> path(String name, String help) {
    return of(name, "path", "", help, Parsers::path);
  }

  /** Returns the name, in lower case. */
  public String name() {
    return name;
  }

  /** Returns the type's name, for the user. */
  public String type() {
    return type;
  }

  /** Returns the default, as a user would write it. */
  public String defaultText() {
    return defaultText;
  }

  /** Returns a sentence or two for the user. */
  public String help() {
    return help;
  }

  /**
   * Returns the value of a text, or throws an {@link IllegalArgumentException} that says why not.
   */
  public T parse(String text) {
    return parser.apply(text);
  }
}
