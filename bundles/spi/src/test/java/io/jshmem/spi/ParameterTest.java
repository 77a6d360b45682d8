package io.jshmem.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ParameterTest {
  private static final long MOST = 1L << 44;
  private static final Parameter<Long> SIZE = Parameter.size("a.size", "1m", 0, MOST, "");
  private static final Parameter<Duration> TIME = Parameter.duration("a.time", "1s", "");

  @ParameterizedTest
  @CsvSource({
    "65536, 65536",
    "64k, 65536",
    "64 KiB, 65536",
    "1.5G, 1610612736",
    "2tb, 2199023255552",
    ".5m, 524288",
    "1e3b, 1000",
    "0.1k, 103"
  })
  void aSizeHasBinaryUnitsAndIsRoundedUp(String text, long bytes) {
    assertThat(SIZE.parse(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-1", "1x", "1,5g", "0x10", "1kk", "NaN", "1d", "1ib"})
  void aMalformedSizeIsRefusedWithExamples(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SIZE.parse(text))
        .withMessageContaining("such as");
  }

  @Test
  void aSizesBoundsAreInclusiveAndNoExponentOverflowsThem() {
    Parameter<Long> size = Parameter.size("a.size", "1k", 1024, 2048, "");
    assertThat(List.of(size.parse("1k"), size.parse("2k"))).containsExactly(1024L, 2048L);
    for (String text : List.of("1023", "2049", "1e999999999999", "18446744073709552640")) {
      assertThatThrownBy(() -> size.parse(text))
          .hasMessage("expected a size from 1024 to 2048 bytes");
    }
  }

  @ParameterizedTest
  @CsvSource({"500ms, PT0.5S", "30 S, PT30S", "2m, PT2M", "2min, PT2M", "1.5h, PT1H30M"})
  void aDurationHasAUnit(String text, Duration expected) {
    assertThat(TIME.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "30", "0s", "0.0ms", "-1s", "1d", "1e3s", "1h30m"})
  void aDurationWithoutAUnitOrNotAboveZeroIsRefused(String text) {
    assertThatThrownBy(() -> TIME.parse(text)).hasMessageContaining("above zero with its unit");
  }

  @Test
  void aDurationThatRoundsToZeroIsRefused() {
    assertThatThrownBy(() -> TIME.parse("0.0000001ms")).hasMessageContaining("above zero");
  }

  /** In binary floating point this is a little less, and a message would quote it as 4099 ms. */
  @Test
  void aDecimalDurationLosesNoNanosecond() {
    assertThat(TIME.parse("4.1s")).isEqualTo(Duration.ofMillis(4100));
  }

  @Test
  void theLongestDurationStillFitsInNanoseconds() {
    assertThat(TIME.parse("999999999h").toNanos()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aFlagHasFourSpellingsInAnyCase() {
    Parameter<Boolean> flag = Parameter.flag("a.flag", false, "");
    assertThat(Stream.of("TRUE", "yes", "On", "1").map(flag::parse)).containsOnly(true);
    assertThat(Stream.of(flag.defaultText(), "NO", "off", "0").map(flag::parse))
        .containsOnly(false);
    assertThatThrownBy(() -> flag.parse("2")).hasMessage("expected true or false");
  }

  @Test
  void aNumberIsWholeAndWithinItsBounds() {
    Parameter<Integer> number = Parameter.number("a.number", 1, -1, 9, "");
    assertThat(Stream.of("-1", "+9").map(number::parse)).containsExactly(-1, 9);
    for (String text : List.of("-2", "10", "1.0", "", "4294967297")) {
      assertThatThrownBy(() -> number.parse(text))
          .hasMessage("expected a whole number from -1 to 9");
    }
  }

  @Test
  void aPathIsUnsetOrAbsoluteAndNeverAFolderNamedTilde() {
    Parameter<Optional<Path>> path = Parameter.path("a.path", "");
    assertThat(path.parse(path.defaultText())).isEmpty();
    assertThat(path.parse("store")).contains(Path.of("store").toAbsolutePath());
    assertThatThrownBy(() -> path.parse("~other/store"))
        .hasMessageContaining("write the path in full");
    assertThatThrownBy(() -> path.parse("a\0b")).hasMessageContaining("no file can have this name");
  }

  @Test
  void mutatedSizesAreRefusedOrAgreeWithExactArithmetic() {
    Map<String, Long> units = new HashMap<>(Map.of("", 1L, "b", 1L));
    for (int power = 1; power <= 4; power++) {
      for (String suffix : List.of("", "b", "ib")) {
        units.put("kmgt".charAt(power - 1) + suffix, 1L << (10 * power));
      }
    }
    fuzz(
        List.of("65536", "1.5GiB", "0.25 m", "2.5e2k"),
        SIZE::parse,
        units,
        RoundingMode.CEILING,
        0);
  }

  @Test
  void mutatedDurationsAreRefusedOrAgreeWithExactArithmetic() {
    Map<String, Long> units =
        Map.of(
            "ms",
            1_000_000L,
            "s",
            1_000_000_000L,
            "m",
            60_000_000_000L,
            "min",
            60_000_000_000L,
            "h",
            3_600_000_000_000L);
    fuzz(
        List.of("500ms", "4.15 s", "2.5min", "0.000001ms"),
        text -> TIME.parse(text).toNanos(),
        units,
        RoundingMode.HALF_UP,
        1);
  }

  private static void fuzz(
      List<String> seeds,
      Function<String, Long> parser,
      Map<String, Long> units,
      RoundingMode rounding,
      long least) {
    Random random = new Random(16);
    String alphabet = "000123456789..eE+- kMgtibsh_,\u0663\u212a";
    int accepted = 0;
    for (int run = 0; run < 20_000; run++) {
      StringBuilder mutant = new StringBuilder(seeds.get(random.nextInt(seeds.size())));
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(mutant.length());
        mutant.replace(
            at, at + random.nextInt(2), "" + alphabet.charAt(random.nextInt(alphabet.length())));
      }
      long value;
      try {
        value = parser.apply(mutant.toString());
      } catch (IllegalArgumentException refused) {
        assertThat(refused.getMessage()).as("%s", mutant).startsWith("expected a");
        continue;
      }
      String text = mutant.toString().toLowerCase(Locale.ROOT).replace(" ", "");
      String number = text.replaceFirst("[a-z]*$", "");
      BigDecimal exact =
          new BigDecimal(number)
              .multiply(BigDecimal.valueOf(units.get(text.substring(number.length()))));
      assertThat(value).as("%s", mutant).isGreaterThanOrEqualTo(least);
      // Beyond these, a double has too few digits to be exact.
      if (value < MOST && Math.abs(exact.scale()) < 20) {
        assertThat(value).as("%s", mutant).isEqualTo(exact.setScale(0, rounding).longValue());
        accepted++;
      }
    }
    assertThat(accepted).isGreaterThan(1000);
  }
}
