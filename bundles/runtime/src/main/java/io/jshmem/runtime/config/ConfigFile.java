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
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a file of Java properties in UTF-8, and keeps the line of each setting. */
final class ConfigFile {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern COMMENT_LINE = Pattern.compile("[#!;]|//");

  /** A name, and the separator after it unless that is a space. */
  private static final Pattern NAME =
      Pattern.compile("(?s)((?:[^\\h=:\\\\]++|\\\\.)*+)(?:\\h*+[=:])?");

  private ConfigFile() {}

  static List<Setting> read(Path file) {
    List<String> lines = text(file).lines().map(Setting::trim).toList();
    Map<String, Setting> settings = new LinkedHashMap<>();
    for (int next = 0; next < lines.size(); ) {
      String origin = file + ":" + (next + 1);
      String last = lines.get(next++);
      if (last.isEmpty() || COMMENT_LINE.matcher(last).lookingAt()) {
        continue;
      }
      StringBuilder line = new StringBuilder(last);
      while (continues(last) && WrittenValue.of(last).comment().isEmpty()) {
        last = next < lines.size() ? lines.get(next++) : "";
        line.deleteCharAt(line.length() - 1).append(last);
      }
      add(settings, setting(line.toString(), origin));
    }
    return List.copyOf(settings.values());
  }

  private static Setting setting(String line, String origin) {
    Matcher start = NAME.matcher(line);
    var _ = start.lookingAt();
    String name = unescape(WrittenValue.of(start.group(1)).body(), origin);
    WrittenValue value = WrittenValue.of(line.substring(start.end()));
    Setting setting =
        Setting.ofLine(name, unescape(value.body(), origin), origin, ambiguity(value));
    if (setting.sets(Parameters.JOB_SECRET)) {
      requirePlain(value, origin);
    }
    return setting;
  }

  /** Returns why a name or a path is ambiguous as written, or empty if it is not. */
  private static Optional<String> ambiguity(WrittenValue value) {
    if (value.hasAmbiguousComment()) {
      return Optional.of(
          "seems to end in a comment; put the value in quotes, so that it is clear where it ends");
    }
    return value.hasUnpairedQuotes()
        ? Optional.of(
            "has quotes that are no pair; put a backslash before those that are part of it")
        : Optional.empty();
  }

  /** A secret may hold any character, so stripping quotes or a comment could silently change it. */
  private static void requirePlain(WrittenValue secret, String origin) {
    String value = origin + ": the value of 'job.secret'";
    if (secret.quoted() || secret.hasUnpairedQuotes()) {
      throw new StartupException(
          value
              + " is in quotes; remove them, or put a backslash before each if they are part of the value");
    }
    if (!secret.comment().isEmpty()) {
      throw new StartupException(
          value
              + " seems to end in a comment; give that a line of its own that starts with #, or write \\"
              + Setting.trim(secret.comment()).charAt(0)
              + " if it is part of the value");
    }
  }

  private static void add(Map<String, Setting> settings, Setting setting) {
    Setting earlier = settings.putIfAbsent(setting.name(), setting);
    if (earlier != null && !earlier.text().equals(setting.text())) {
      throw new StartupException(
          "%s: %s already has another value at %s; remove one of the two"
              .formatted(setting.origin(), setting.name(), earlier.origin()));
    }
  }

  /** A line continues on the next if it ends in a backslash that is not itself escaped. */
  private static boolean continues(String line) {
    int backslashes = 0;
    while (backslashes < line.length() && line.charAt(line.length() - 1 - backslashes) == '\\') {
      backslashes++;
    }
    return backslashes % 2 == 1;
  }

  private static String unescape(String text, String origin) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader("text=" + text));
    } catch (IOException | IllegalArgumentException e) {
      throw new StartupException(origin + ": " + e.getMessage() + " Write a backslash as \\\\.", e);
    }
    return properties.getProperty("text", "");
  }

  private static String text(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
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
