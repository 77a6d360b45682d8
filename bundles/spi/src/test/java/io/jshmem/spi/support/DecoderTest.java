package io.jshmem.spi.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class DecoderTest {
  @Test
  void randomSequencesOfFieldsComeBackAsTheyWereWritten() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      Encoder out = new Encoder();
      List<Object> written = new ArrayList<>();
      for (int i = random.nextInt(100); i > 0; i--) {
        long bits = random.nextLong();
        Object value =
            switch (random.nextInt(6)) {
              case 0 -> (byte) bits;
              case 1 -> (int) bits;
              case 2 -> bits;
              case 3 -> bits < 0;
              case 4 -> List.of(TimeUnit.values()).get(random.nextInt(7));
              default -> "\u00e4\u20ac".repeat(random.nextInt(200));
            };
        written.add(value);
        switch (value) {
          case Byte v -> out.putByte(v);
          case Integer v -> out.putInt(v);
          case Long v -> out.putLong(v);
          case Boolean v -> out.putBoolean(v);
          case TimeUnit v -> out.putEnum(v);
          default -> out.putText((String) value);
        }
      }
      Decoder in = new Decoder(out.toBytes());
      for (Object value : written) {
        Object read =
            switch (value) {
              case Byte _ -> in.getByte();
              case Integer _ -> in.getInt();
              case Long _ -> in.getLong();
              case Boolean _ -> in.getBoolean();
              case TimeUnit _ -> in.getEnum(TimeUnit.values());
              default -> in.getText();
            };
        assertThat(read).as("seed %d", seed).isEqualTo(value);
      }
      assertThatThrownBy(in::getByte).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void equalMapsGiveEqualBytes() {
    Map<String, String> backwards = new LinkedHashMap<>();
    backwards.put("b", "2");
    backwards.put("a", "1");
    Map<String, String> forwards = new LinkedHashMap<>();
    forwards.put("a", "1");
    forwards.put("b", "2");
    byte[] bytes = new Encoder().putTexts(backwards).toBytes();
    assertThat(bytes).isEqualTo(new Encoder().putTexts(forwards).toBytes());
    assertThat(new Decoder(bytes).getTexts()).isEqualTo(forwards);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, Integer.MIN_VALUE, 9, Integer.MAX_VALUE})
  void aLengthBeyondTheBytesIsRefusedBeforeAnythingIsAllocated(int length) {
    Decoder in = new Decoder(new Encoder().putInt(length).putLong(0).toBytes());
    assertThatThrownBy(in::getBytes)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("cannot read " + length + " bytes at offset 4 of 12");
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 9, Integer.MAX_VALUE})
  void aCountBeyondTheBytesIsRefusedBeforeTheReaderRuns(int count) {
    Decoder in = new Decoder(new Encoder().putInt(count).putLong(0).toBytes());
    assertThatThrownBy(
            () ->
                in.repeat(
                    () -> {
                      throw new AssertionError("it ran");
                    }))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 7})
  void anUnknownConstantIsRefusedWithTheNameOfItsEnum(int ordinal) {
    Decoder in = new Decoder(new byte[] {(byte) ordinal});
    assertThatThrownBy(() -> in.getEnum(TimeUnit.values()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("TimeUnit has no constant " + ordinal);
  }

  @Test
  void aRecordThatIsCutAnywhereIsRefused() {
    byte[] whole = record();
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> read(cut)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void aDamagedRecordIsReadOrRefusedAndCausesNoOtherError() {
    Random random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 10_000; round++) {
      byte[] bytes = record();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      try {
        read(bytes);
      } catch (IllegalArgumentException _) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1000, 9000);
  }

  private static byte[] record() {
    Encoder out = new Encoder().putEnum(TimeUnit.DAYS).putTexts(Map.of("key", "value"));
    return out.putAll(List.of("one", "two"), out::putText).putLong(1).toBytes();
  }

  private static void read(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    var _ =
        List.of(in.getEnum(TimeUnit.values()), in.getTexts(), in.getAll(in::getText), in.getLong());
  }
}
