package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemberTableTest {
  @Test
  void votersAreTheFirstPeOfUpToFiveHosts() {
    assertThat(new TestJob("aabb").voters()).containsExactly(0, 2);
    assertThat(new TestJob("aabcdefg").voters()).containsExactly(0, 2, 3, 4, 5);
  }

  @Test
  void oneHostHasUpToThreeVoters() {
    assertThat(new TestJob("a").voters()).containsExactly(0);
    assertThat(new TestJob("aaaaa").voters()).containsExactly(0, 1, 2);
  }

  @Test
  void lostVoterIsReplacedOnlyByOneThatShowsThatItWorks() {
    TestJob job = new TestJob("aaabbc");
    job.end(0);
    job.beat(4);
    assertThat(job.voters()).containsExactly(3, 5);

    job.beat(2);
    job.beat(1);
    assertThat(job.voters()).containsExactly(2, 3, 5);
  }

  @Test
  void memberThatHasClosedVotesOnlyWhereItsEndWouldLeaveAMajority() {
    TestJob job = new TestJob("abc");
    job.send(1, new Command.Departed(new MemberId(1, 0), Member.Status.CLOSED));
    assertThat(job.voters()).containsExactly(0, 1, 2);
    job.end(2);
    job.beat(1);
    assertThat(job.voters()).containsExactly(0);
    job.beat(1);
    assertThat(job.voters()).containsExactly(0);
  }

  @Test
  void lastVoterIsReplacedAtOnce() {
    TestJob job = new TestJob("abab");
    job.end(0);
    job.end(1);

    assertThat(job.voters()).containsExactly(3);
  }

  @Test
  void jobIsFencedOnceEveryMemberHasSaidSoSinceTheLastFailure() {
    TestJob job = new TestJob("abcd");
    job.end(3);
    job.fenceAll();
    job.end(2);
    job.send(0, new Command.Fenced(job.state.index()));
    assertThat(job.state.isFenced()).isFalse();
    assertThat(job.state.memberTable().unfencedBy(1).map(Member::pe)).containsExactly(2);

    job.send(1, new Command.Fenced(job.state.index()));
    assertThat(job.state.isFenced()).isTrue();
  }
}
