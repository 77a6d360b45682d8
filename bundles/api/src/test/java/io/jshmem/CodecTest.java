package io.jshmem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CodecTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "tea", "zähler\0", "😀😀"})
  void textComesBackAsItWas(String text) {
    assertThat(Codec.STRING.decode(Codec.STRING.encode(text))).isEqualTo(text);
  }

  @Test
  void halfOfASurrogatePairIsRefused() {
    String high = "😀".substring(0, 1);
    String low = "😀".substring(1);
    for (String text : List.of(high, low, high + "a", low + high, high + high + low)) {
      assertThatIllegalArgumentException().isThrownBy(() -> Codec.STRING.encode(text));
    }
  }

  @Test
  void aLongIsEightBytesWithTheHighestFirst() {
    assertThat(Codec.LONG.encode(258L)).containsExactly(0, 0, 0, 0, 0, 0, 1, 2);
    assertThat(Codec.LONG.decode(Codec.LONG.encode(Long.MIN_VALUE))).isEqualTo(Long.MIN_VALUE);
    assertThatIllegalArgumentException().isThrownBy(() -> Codec.LONG.decode(new byte[7]));
  }
}
