package io.jshmem.directory.chronicle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.Directory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The directory against a {@link HashMap}. */
@Timeout(120)
final class ChronicleDirectoryTest {
  private static final List<String> AWKWARD =
      List.of(
          "\0",
          "\0\0",
          " ",
          "?",
          "a",
          "A",
          "\n",
          "../..",
          "\u00e9",
          "e\u0301",
          "\ufeff",
          "\ufffd",
          "\uffff",
          "\u202eabc",
          "Aa",
          "BB",
          Character.toString(0x10ffff).repeat(Directory.LONGEST_NAME),
          Character.toString(0x1f600).repeat(Directory.LONGEST_NAME - 1) + "x");

  @Test
  void awkwardNamesStayApartAndComeBackAsTheyWere() {
    try (Checked checked = new Checked(1)) {
      checked.compare();
      AWKWARD.forEach(checked::toggle);
      checked.compare();
      AWKWARD.forEach(checked::toggle);
      checked.compare();
    }
  }

  @Test
  void itGrowsToAHundredThousandNamesAndThenTakesTheLongest() {
    try (Checked checked = new Checked(2)) {
      IntStream.range(0, 100_000).forEach(i -> checked.toggle("n" + i));
      AWKWARD.forEach(checked::toggle);
      checked.compare();
    }
  }

  @Test
  void severalPesCreateAndRemoveNamesOfEveryLengthSideBySide() {
    IntStream.range(3, 7).parallel().forEach(ChronicleDirectoryTest::churn);
  }

  @Test
  void anyThreadMayTakeItsTurn() throws Exception {
    try (Checked checked = new Checked(7);
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 1000; i++) {
        String name = "n" + i % 700;
        Future<?> turn = threads.submit(() -> checked.toggle(name));
        turn.get();
      }
      checked.compare();
    }
  }

  @Test
  void aJvmThatRefusesChronicleIsToldTheOption() {
    String property = "sun.misc.unsafe.memory.access";
    String before = System.setProperty(property, "deny");
    try {
      assertThatThrownBy(() -> new ChronicleComponent().open(null))
          .isInstanceOf(ShmemException.class)
          .hasMessageEndingWith(": --sun-misc-unsafe-memory-access=allow");
    } finally {
      System.setProperty(property, before);
    }
  }

  private static void churn(int seed) {
    Random random = new Random(seed);
    List<String> names = new ArrayList<>(AWKWARD);
    try (Checked checked = new Checked(seed)) {
      for (int step = 0; step < 10_000; step++) {
        if (random.nextInt(4) == 0) {
          names.add(randomName(random));
        }
        checked.toggle(names.get(random.nextInt(names.size())));
      }
      checked.compare();
    }
  }

  private static String randomName(Random random) {
    int length = 1 + random.nextInt(random.nextBoolean() ? 8 : Directory.LONGEST_NAME);
    int[] codePoints =
        random
            .ints(0, random.nextBoolean() ? 128 : Character.MAX_CODE_POINT + 1)
            .filter(point -> Character.getType(point) != Character.SURROGATE)
            .limit(length)
            .toArray();
    return new String(codePoints, 0, length);
  }

  private static final class Checked implements AutoCloseable {
    private final Directory directory = new ChronicleComponent().open(null);
    private final Map<String, String> model = new HashMap<>();
    private final Random random;

    Checked(long seed) {
      random = new Random(seed);
    }

    /** Removes a name that is there, and adds one that is not. */
    void toggle(String name) {
      String expected = model.remove(name);
      assertThat(directory.get(name))
          .isEqualTo(expected == null ? null : HexFormat.of().parseHex(expected));
      if (expected == null) {
        byte[] entry = new byte[Directory.ENTRY_BYTES];
        random.nextBytes(entry);
        directory.put(name, entry);
        model.put(name, HexFormat.of().formatHex(entry));
      } else {
        directory.remove(name);
      }
    }

    void compare() {
      Map<String, String> listed = new HashMap<>();
      directory.forEach(
          (name, entry) -> {
            assertThat(directory.get(name)).isEqualTo(entry);
            assertThat(listed.put(name, HexFormat.of().formatHex(entry))).isNull();
          });
      assertThat(listed.equals(model)).as("the listing equals the model").isTrue();
    }

    @Override
    public void close() {
      directory.close();
    }
  }
}
