import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the typed classes from their templates, so that six element types share one copy of the
 * logic. Arguments: the folder of templates, and the folder to write.
 *
 * <p>A template with {@code Types} in its name is written once for each type. In any other, the
 * lines between {@code #each} and {@code #endeach} are repeated for each. Lines between {@code #if
 * TRAIT} and {@code #endif} are kept for the types with that trait; these blocks do not nest.
 */
public final class ExpandTemplates {
  /** An element type; {@code word} is the integer type that carries its bits. */
  private record Type(String name, String word, Set<String> traits) {
    String expand(String text) {
      String title = title(name);
      return CONDITIONAL
          .matcher(text)
          .replaceAll(
              block ->
                  traits.contains(block.group(1)) ? Matcher.quoteReplacement(block.group(2)) : "")
          .replace("$type$", name)
          .replace("$types$", name + "s")
          .replace("$Type$", title)
          .replace("$Types$", title + "s")
          .replace("$TYPE$", name.toUpperCase(Locale.ROOT))
          .replace("$Suffix$", name.equals("long") ? "" : title)
          .replace("$Box$", name.equals("int") ? "Integer" : title)
          .replace("$word$", word)
          .replace("$Word$", title(word))
          .replace("$WORD$", word.toUpperCase(Locale.ROOT));
    }
  }

  private static final List<Type> TYPES =
      List.of(
          new Type("byte", "byte", Set.of("integral")),
          new Type("short", "short", Set.of("integral")),
          new Type("int", "int", Set.of("integral", "atomic", "arithmetic")),
          new Type("long", "long", Set.of("integral", "atomic", "arithmetic", "signal")),
          new Type("float", "int", Set.of("floating", "atomic")),
          new Type("double", "long", Set.of("floating", "atomic")));

  private static final Pattern CONDITIONAL = Pattern.compile("(?ms)^#if (\\w+)\\R(.*?)^#endif\\R");
  private static final Pattern REPEATED = Pattern.compile("(?ms)^#each\\R(.*?)^#endeach\\R");

  private ExpandTemplates() {}

  public static void main(String[] args) throws IOException {
    Path templates = Path.of(args[0]);
    try (Stream<Path> files = Files.walk(templates)) {
      for (Path template : files.filter(file -> file.toString().endsWith(".template")).toList()) {
        String name = templates.relativize(template).toString().replace(".template", "");
        String text = Files.readString(template);
        if (name.contains("Types")) {
          for (Type type : TYPES) {
            write(
                Path.of(args[1], name.replace("Types", title(type.name) + "s")), type.expand(text));
          }
        } else {
          write(
              Path.of(args[1], name),
              REPEATED.matcher(text).replaceAll(block -> forEachType(block.group(1))));
        }
      }
    }
  }

  private static String forEachType(String text) {
    return Matcher.quoteReplacement(
        TYPES.stream().map(type -> type.expand(text)).collect(Collectors.joining()));
  }

  private static String title(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  /** Leaves an unchanged file alone, so that Maven does not compile the module again. */
  private static void write(Path file, String text) throws IOException {
    if (!Files.exists(file) || !Files.readString(file).equals(text)) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
    }
  }
}
