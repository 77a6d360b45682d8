package io.jshmem.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.StartupException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a file of Java properties in UTF-8, and keeps the line of each setting. */
final class ConfigFile {
  private static final int MOST_BYTES = 1 << 20;
  private static final String QUOTES = "\"'‘’“”";
  private static final Pattern ENDS_IN_QUOTE = Pattern.compile("(?<!\\\\)[" + QUOTES + "]$");
  private static final Pattern LATE_COMMENT = Pattern.compile("\\h([#;])");

  private ConfigFile() {}

  static List<Setting> read(Path file) {
    List<String> lines = text(file).lines().map(Setting::tidy).toList();
    Map<String, Setting> settings = new LinkedHashMap<>();
    for (int next = 0; next < lines.size(); ) {
      int first = next;
      boolean comment = lines.get(first).startsWith("#") || lines.get(first).startsWith("!");
      do {
        next++;
      } while (!comment && next < lines.size() && continues(lines.get(next - 1)));
      String origin = file + ":" + (first + 1);
      String line = String.join("\n", lines.subList(first, next));
      parse(line, origin)
          .forEach(
              (name, text) -> {
                Setting setting = Setting.of((String) name, (String) text, origin);
                requireUnambiguous(setting, line);
                add(settings, setting);
              });
    }
    return List.copyOf(settings.values());
  }

  /**
   * Properties keep quotes and a late comment in the value, where other formats drop them. Either
   * guess could silently give another path or secret. The messages leave the value out, as it may
   * be the secret.
   */
  private static void requireUnambiguous(Setting setting, String line) {
    String value = setting.origin() + ": the value of " + Spelling.quote(setting.name());
    Matcher comment = LATE_COMMENT.matcher(line);
    if (comment.find()) {
      throw new StartupException(
          value
              + " seems to end in a comment; give that a line of its own that starts with #, or write \\"
              + comment.group(1)
              + " if it is part of the value");
    }
    if (ENDS_IN_QUOTE.matcher(line).find()
        && !setting.text().isEmpty()
        && QUOTES.indexOf(setting.text().charAt(0)) >= 0) {
      throw new StartupException(
          value
              + " is in quotes; remove them, or put a backslash before each if they are part of the value");
    }
  }

  private static void add(Map<String, Setting> settings, Setting setting) {
    Setting earlier = settings.putIfAbsent(setting.name(), setting);
    if (earlier != null && !earlier.text().equals(setting.text())) {
      throw new StartupException(
          setting.origin()
              + ": "
              + setting.name()
              + " already has another value at "
              + earlier.origin()
              + "; remove one of the two");
    }
  }

  /** A line goes on if it ends in a backslash that no other one escapes. */
  private static boolean continues(String line) {
    int backslashes = 0;
    while (backslashes < line.length() && line.charAt(line.length() - 1 - backslashes) == '\\') {
      backslashes++;
    }
    return backslashes % 2 == 1;
  }

  private static Properties parse(String line, String origin) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(line));
    } catch (IOException | IllegalArgumentException e) {
      throw new StartupException(origin + ": " + e.getMessage() + " Write a backslash as \\\\.", e);
    }
    return properties;
  }

  private static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new StartupException(
            file
                + " is larger than a config file may be, which is 1 MiB; check that it is the right file");
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new StartupException(file + " is not in UTF-8; save it in that encoding", e);
    } catch (NoSuchFileException e) {
      throw new StartupException("the config file " + file + " does not exist", e);
    } catch (IOException e) {
      throw new StartupException("cannot read the config file " + file + ": " + e, e);
    }
  }
}
