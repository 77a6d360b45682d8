package io.jshmem.launcher.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LaunchSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PlacementTest {
  @Test
  void pesAreNumberedHostByHost() {
    assertThat(Placement.parse("a:2,b:3,c", Optional.empty()))
        .containsExactly(
            new Placement("a", 0, 2), new Placement("b", 2, 3), new Placement("c", 5, 1));
  }

  @Test
  void hostsWithoutACountShareWhatIsLeftAndTheFirstGetMore() {
    assertThat(Placement.parse("a,b:2,c", Optional.of(7)))
        .map(Placement::count)
        .containsExactly(3, 2, 2);
  }

  @Test
  void aHostThatGetsNoPeIsLeftOut() {
    assertThat(Placement.parse("a:0,b,c", Optional.of(1)))
        .containsExactly(new Placement("b", 0, 1));
  }

  @Test
  void aUserStaysWithItsHostAndAnIpv6AddressLosesItsBrackets() {
    assertThat(Placement.parse("me@node-1.lan:2 [fd00::5]:4", Optional.empty()))
        .map(Placement::host)
        .containsExactly("me@node-1.lan", "fd00::5");
  }

  @Test
  void aHostFileMayHaveCommentsCarriageReturnsAndAByteOrderMark() {
    String file = "\uFEFFa : 2  # the big one\r\n\r\n# b:9\r\n\"c\",\r\n";
    assertThat(Placement.parse(file, Optional.empty()))
        .containsExactly(new Placement("a", 0, 2), new Placement("c", 2, 1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"-oProxyCommand=x", "me@-x", "a:b", "a:", ":4", "fd00::5", "a$(b)", "a:-1"})
  void anEntryThatIsNoHostIsRefused(String entry) {
    assertRefused(entry, Optional.empty(), "takes entries such as");
  }

  @Test
  void aTotalThatContradictsTheCountsIsRefused() {
    assertRefused("a:2,b:2", Optional.of(3), "-n is 3, but --hosts places 4");
    assertRefused("a:2,b:2", Optional.of(5), "-n is 5, but --hosts places 4");
  }

  @Test
  void aListThatPlacesNothingIsRefused() {
    assertRefused(" , # none", Optional.empty(), "places no PE");
    assertRefused("a", Optional.of(0), "places no PE");
  }

  @Test
  void noHostGetsMoreThanItsLimit() {
    assertRefused("a:1025", Optional.empty(), "a would get 1025 PEs");
    assertRefused("a,b", Optional.of(Integer.MAX_VALUE), "at most 1024");
  }

  @Test
  void randomListsArePlacedAsByDealingThePesOutInTurn() {
    Random random = new Random(16);
    for (int run = 0; run < 500; run++) {
      int[] counts = new int[1 + random.nextInt(6)];
      List<Integer> open = new ArrayList<>();
      StringJoiner list = new StringJoiner(List.of(",", " ", "\n", " , ").get(random.nextInt(4)));
      for (int host = 0; host < counts.length; host++) {
        if (host == 0 || random.nextBoolean()) {
          open.add(host);
          list.add("h" + host);
        } else {
          counts[host] = random.nextInt(5);
          list.add("h" + host + ":" + counts[host]);
        }
      }
      for (int pe = 0, dealt = 1 + random.nextInt(20); pe < dealt; pe++) {
        counts[open.get(pe % open.size())]++;
      }
      List<Placement> expected = new ArrayList<>();
      int total = 0;
      for (int host = 0; host < counts.length; total += counts[host++]) {
        if (counts[host] > 0) {
          expected.add(new Placement("h" + host, total, counts[host]));
        }
      }
      assertThat(Placement.parse(list.toString(), Optional.of(total)))
          .as("%s", list)
          .isEqualTo(expected);
    }
  }

  @Test
  void aMutatedListIsRefusedOrGivesConsecutivePesAndHostsThatAreSafeForSsh() {
    Random random = new Random(17);
    String alphabet = "a09-._:,@[]#;/ \n\t\"'$\u00a0\u0663\u00e9\0";
    int accepted = 0;
    for (int run = 0; run < 10_000; run++) {
      StringBuilder list = new StringBuilder("me@a-1:2,[fd00::5]:40\nb # c");
      for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
        int at = random.nextInt(list.length());
        char letter = alphabet.charAt(random.nextInt(alphabet.length()));
        list.replace(at, at + random.nextInt(3), String.valueOf(letter).repeat(random.nextInt(3)));
      }
      try {
        int next = 0;
        for (Placement placement : Placement.parse(list.toString(), Optional.empty())) {
          assertThat(placement.host()).as("%s", list).matches("(\\w[\\w.-]*@)?[\\w:.][\\w:.-]*");
          assertThat(placement.first()).isEqualTo(next);
          assertThat(placement.count()).isBetween(1, LaunchSpec.MOST_PES_ON_A_HOST);
          next += placement.count();
        }
        accepted++;
      } catch (LaunchException refused) {
        assertThat(refused.getMessage()).containsAnyOf("--hosts", "at most");
      }
    }
    assertThat(accepted).isBetween(1000, 9000);
  }

  private static void assertRefused(String list, Optional<Integer> pes, String message) {
    assertThatThrownBy(() -> Placement.parse(list, pes))
        .isInstanceOf(LaunchException.class)
        .hasMessageContaining(message);
  }
}
