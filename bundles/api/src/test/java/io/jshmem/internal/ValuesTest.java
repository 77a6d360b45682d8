package io.jshmem.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ValuesTest {
  @ParameterizedTest
  @ValueSource(strings = {"\"64m\"", " '64m' ", "\u201c64m\u201d", "\u201e64m\u201c"})
  void quotesOfAnyStyleAreDropped(String text) {
    assertThat(Values.bare(text)).isEqualTo("64m");
  }

  @ParameterizedTest
  @ValueSource(strings = {"64m#big", "64m ; big", "64m\t// big", "'64m' # it's big"})
  void aTrailingCommentIsDropped(String text) {
    assertThat(Values.bare(text)).isEqualTo("64m");
  }

  @Test
  void aSemicolonOrSlashesInsideAWordStartNoComment() {
    assertThat(Values.bare("a;b//c")).isEqualTo("a;b//c");
  }

  @Test
  void aCommentEndsWithItsLine() {
    assertThat(Values.bare("a#x\nb#y\r\nc")).isEqualTo("a\nb\r\nc");
  }

  @Test
  void onlyALeadingTildeOfItsOwnIsTheHomeFolder() {
    assertThat(Values.expandHome("~/store"))
        .isEqualTo(Values.expandHome("~") + "/store")
        .startsWith("/");
    assertThat(Values.expandHome("~other/store")).isEqualTo("~other/store");
    assertThat(Values.expandHome("a/~/b")).isEqualTo("a/~/b");
  }
}
