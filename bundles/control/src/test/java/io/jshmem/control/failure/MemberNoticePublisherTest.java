package io.jshmem.control.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Fakes;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.spi.Rendezvous;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** PEs 0 and 1 are on host a, and PEs 2 and 3 on host b. */
final class MemberNoticePublisherTest {
  private static final long PAST_THE_DELAY = 1_100_000_000;

  private final List<Object> announced = new ArrayList<>();
  private long now;

  @Test
  void onOneHostTheNoticeStaysFromOpenToClose() {
    MemberNoticePublisher publisher = open(1, true);
    publisher.update(members(), false);
    assertThat(announced).containsExactly(notice(1));
    publisher.close();
    assertThat(announced).containsExactly(notice(1), Map.of());
  }

  @Test
  void acrossHostsTheNoticeComesASecondAfterAFailureAndGoesAtTheRejoin() {
    MemberNoticePublisher publisher = open(0, false);
    now += PAST_THE_DELAY;
    publisher.update(members(), false);
    now += PAST_THE_DELAY / 2;
    publisher.update(members(3), false);
    assertThat(announced).isEmpty();
    now += PAST_THE_DELAY / 2;
    publisher.update(members(3), false);
    publisher.update(members(3), false);
    assertThat(announced).containsExactly(notice(0));
    publisher.update(members(), false);
    assertThat(announced).containsExactly(notice(0), Map.of());
  }

  @Test
  void onlyTheFirstLivingMemberOfEachHostPublishes() {
    List<MemberNoticePublisher> survivors = List.of(open(1, false), open(2, false), open(3, false));
    now += PAST_THE_DELAY;
    survivors.forEach(publisher -> publisher.update(members(0), false));
    assertThat(announced).containsExactly(notice(1), notice(2));
  }

  @Test
  void anyMemberWithoutAMajorityPublishesUntilItCloses() {
    MemberNoticePublisher publisher = open(3, false);
    now += PAST_THE_DELAY;
    publisher.update(members(), true);
    publisher.close();
    publisher.update(members(), true);
    assertThat(announced).containsExactly(notice(3), Map.of());
  }

  @Test
  void aStartingPeFindsTheNoticesAmongOtherInfos() {
    assertThat(MemberNotice.among(List.of(Map.of("job.size", "4"), notice(2), Map.of())))
        .containsExactly(new MemberNotice(2, "address 2"));
  }

  private MemberNoticePublisher open(int pe, boolean seesDeaths) {
    MemberNoticePublisher publisher =
        new MemberNoticePublisher(
            Fakes.stub(
                Rendezvous.class,
                Map.of("seesDeaths", seesDeaths, "announce", Fakes.recordInto(announced, 0))),
            new MemberNotice(pe, "address " + pe),
            () -> now);
    publisher.open();
    return publisher;
  }

  private static Map<String, String> notice(int pe) {
    return new MemberNotice(pe, "address " + pe).info();
  }

  private static List<Member> members(Integer... failed) {
    return IntStream.range(0, 4)
        .mapToObj(
            pe ->
                new Member(
                    new MemberId(pe, 0),
                    pe < 2 ? "a" : "b",
                    "address " + pe,
                    List.of(failed).contains(pe) ? Member.Status.ENDED : Member.Status.ACTIVE,
                    false,
                    ""))
        .toList();
  }
}
