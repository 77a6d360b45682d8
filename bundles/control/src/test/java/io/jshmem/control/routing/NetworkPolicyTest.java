package io.jshmem.control.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Fakes;
import io.jshmem.spi.Job;
import io.jshmem.spi.Region;
import io.jshmem.spi.SpmlComponent;
import io.jshmem.spi.Transport;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NetworkPolicyTest {
  private record Stub(String name, boolean givesMappings, boolean needsTrustedNetwork)
      implements SpmlComponent {
    @Override
    public int priority() {
      return 0;
    }

    @Override
    public Transport open(Region region) {
      throw new UnsupportedOperationException();
    }
  }

  private static final SpmlComponent SHM = new Stub("shm", true, false);
  private static final SpmlComponent RDMA = new Stub("rdma", false, true);
  private static final SpmlComponent TCP = new Stub("tcp", false, false);

  @ParameterizedTest
  @CsvSource({
    "true,  false, false, false",
    "true,  true,  false, true",
    "true,  false, true,  true",
    "false, false, false, true"
  })
  void whatCannotEncryptCrossesHostsOnlyIfTrustedOrNamed(
      boolean spansHosts, boolean trusted, boolean named, boolean isAllowed) {
    NetworkPolicy policy = new NetworkPolicy(job(0, trusted, named), spansHosts);
    assertThat(policy.allows(RDMA)).isEqualTo(isAllowed);
    assertThat(policy.allows(TCP)).isTrue();
  }

  @Test
  void onePeSaysSoIfCardsCouldHaveLinkedTwoHosts() {
    List<SpmlComponent> able = List.of(SHM, RDMA, TCP);
    List<SpmlComponent> unable = List.of(SHM, TCP);
    List<SpmlComponent> unwilling = List.of(SHM, TCP, RDMA);
    assertThat(tellers(List.of(able, able, able, able))).containsExactly(0);
    assertThat(tellers(List.of(unable, able, able, unable))).containsExactly(1);
    assertThat(tellers(List.of(able, able, unable, unable))).isEmpty();
    assertThat(tellers(List.of(able, able, unwilling, unwilling))).isEmpty();
  }

  /** Returns the PEs that have a notice, with two on each host. */
  private static List<Integer> tellers(List<List<SpmlComponent>> components) {
    List<Map<String, String>> infos = components.stream().map(untrusted(0)::info).toList();
    return IntStream.range(0, infos.size())
        .filter(pe -> untrusted(pe).notice(infos, other -> other / 2 == pe / 2).isPresent())
        .boxed()
        .toList();
  }

  private static NetworkPolicy untrusted(int pe) {
    return new NetworkPolicy(job(pe, false, false), true);
  }

  private static Job job(int pe, boolean trusted, boolean named) {
    return Fakes.stub(Job.class, Map.of("pe", pe, "trustsNetwork", trusted, "asksFor", named));
  }
}
