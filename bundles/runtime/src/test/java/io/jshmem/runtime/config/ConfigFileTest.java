package io.jshmem.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.StartupException;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Config files as editors and people really save them. */
final class ConfigFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "job.name=heat\nmemheap.size=1.5m\n",
        "\uFEFFjob.name=heat\r\nmemheap.size=1.5m\r\n",
        "\uFEFF# a comment \\\r\n\r\n  Job.Name :  heat \t\r\nMEMHEAP.SIZE\t1.5 MB\u00a0",
        "job.name = heat\rmemheap.size = 1536\\\r  k\rmemheap.size=1536k",
        "; one\n! two\n// three\n'job.name' = \"heat\"\n\uFEFFmemheap.size = 1572864"
      })
  void lineEndsMarksCaseAndQuotesMakeNoDifference(String text) throws IOException {
    Settings settings = read(text);
    assertThat(settings.get(Parameters.JOB_NAME)).isEqualTo("heat");
    assertThat(settings.get(Parameters.HEAP_SIZE)).isEqualTo(1536 << 10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          memheap.sise = 1g    | job.cfg:2: unknown parameter 'memheap.sise'; the nearest are memheap.size,
          memheap.size = 1,5g  | job.cfg:2: bad value '1,5g' for memheap.size: expected a size such as
          memheap.size = 5000t | expected a size from 0 to 1099511627776 bytes
          wait.warn-after = 30 | expected a time above zero with its unit
          job.size = many      | expected a whole number
          job.network = open   | expected untrusted or trusted
          job.on-failure = go  | expected abort or continue
          Log.Debug = true     | job.cfg:2: log.debug already has another value at
          job.name = \\u12     | job.cfg:2: Malformed
          """)
  void anErrorIsNamedOnOneLine(String line, String message) {
    assertThatThrownBy(() -> read("log.debug=false\n" + line))
        .isInstanceOf(StartupException.class)
        .message()
        .containsOnlyOnce(message)
        .hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          job.size = 16385              | '16385' for job.size: expected a whole number from 1 to 16384
          memheap.path = ~other/store   | write the path in full
          job.secret = hunter2  # ours  | 'job.secret' seems to end in a comment
          job.secret = hunter2 ; ours   | write \\; if it is part of the value
          job.secret = "hunter2"        | 'job.secret' is in quotes
          job.secret = “hunter2”        | 'job.secret' is in quotes
          """)
  void aLineIsRefusedWithItsPlaceAndWithoutTheSecret(String line, String message) {
    refusalOf(line)
        .hasMessageContainingAll("job.cfg:1", message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aLongJobNameIsRefused() {
    refusalOf("job.name = " + "x".repeat(1001))
        .hasMessageContainingAll("job.name", "at most 1000 characters, not 1001");
  }

  @Test
  @Timeout(10)
  void aSizeAsLongAsAFileIsRefusedAtOnce() {
    refusalOf("memheap.size = " + "1".repeat(1_000_000) + "x")
        .hasMessageContaining("expected a size such as");
  }

  @Test
  void aContinuedSettingHasTheNumberOfItsFirstLine() throws IOException {
    Settings settings = read("\n\njob.name=he\\\n  at\njob.size=2");
    assertThat(settings.origin(Parameters.JOB_NAME)).endsWith("job.cfg:3");
    assertThat(settings.origin(Parameters.JOB_SIZE)).endsWith("job.cfg:5");
  }

  @Test
  void upToTenErrorsAreListedTogether() {
    StringBuilder text = new StringBuilder();
    IntStream.range(0, 15).forEach(i -> text.append("wrong").append(i).append("=1\n"));
    assertThatThrownBy(() -> read(text.toString())).message().hasLineCount(10);
  }

  @Test
  void anInvisibleCharacterIsShown() {
    assertThatThrownBy(() -> read("job.\u200bsize=1")).hasMessageContaining("'job.<U+200B>size'");
  }

  @Test
  void aFileInUtf16IsRefused() throws IOException {
    Path file =
        Files.writeString(folder.resolve("wide.cfg"), "lock=ticket", StandardCharsets.UTF_16);
    assertThatThrownBy(() -> ConfigFile.read(file)).hasMessageContaining("is not in UTF-8");
  }

  @Test
  void aHugeOrEndlessFileIsRefused() {
    assertThatThrownBy(() -> ConfigFile.read(Path.of("/dev/zero"))).hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> read("#".repeat((1 << 20) + 1))).hasMessageContaining("1 MiB");
  }

  @Test
  void aMissingFileIsNamed() {
    assertThatThrownBy(() -> ConfigFile.read(folder.resolve("none.cfg")))
        .hasMessageContaining("none.cfg does not exist");
  }

  @Test
  void whatJavaPropertiesWritesIsReadBack() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      String name =
          "a" + randomText(random, "b", " ", "=", ":", "#", "!", "\\", "é", "\t", "\n", "'") + "z";
      Properties properties = new Properties();
      properties.setProperty("job.name", name);
      StringWriter text = new StringWriter();
      properties.store(text, "saved");
      assertThat(read(text.toString()).get(Parameters.JOB_NAME))
          .as(text.toString())
          .isEqualTo(name);
    }
  }

  @Test
  void anyTextIsReadOrRefusedWithItsLine() throws IOException {
    Random random = new Random(2);
    for (int round = 0; round < 1000; round++) {
      String text =
          randomText(
              random,
              "job.secret",
              "memheap.path",
              "memheap.size",
              "=",
              " ",
              "\"",
              "'",
              "“",
              "\\",
              "\\u",
              "#",
              "//",
              "\n",
              "\r",
              "\uFEFF",
              "\u00a0",
              "\u2028",
              "\0",
              "~",
              "1g");
      try {
        read(text);
      } catch (StartupException e) {
        assertThat(e.getMessage()).as(text).containsPattern("job.cfg:\\d+: ");
      }
    }
  }

  private AbstractThrowableAssert<?, ?> refusalOf(String text) {
    return assertThatThrownBy(() -> read(text)).isInstanceOf(StartupException.class);
  }

  private static String randomText(Random random, String... pieces) {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(12); left > 0; left--) {
      text.append(pieces[random.nextInt(pieces.length)]);
    }
    return text.toString();
  }

  private Settings read(String text) throws IOException {
    Path file = folder.resolve("job.cfg");
    Files.deleteIfExists(file);
    Settings settings = new Settings(ConfigFile.read(Files.writeString(file, text)));
    settings.requireValid(Parameters.ALL);
    return settings;
  }
}
