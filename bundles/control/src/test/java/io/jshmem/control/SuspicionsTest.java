package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SuspicionsTest {
  @Test
  void deafPeExpelsNobodyAndIsExpelledByTheMajority() {
    TestJob job = new TestJob("abc");
    job.suspect(2, 0, 1);
    job.suspect(0, 2);
    assertThat(job.living()).containsExactly(0, 1, 2);

    job.suspect(1, 2);
    assertThat(job.living()).containsExactly(0, 1);
  }

  @Test
  void onlyVotersMakeAMajority() {
    TestJob job = new TestJob("aaabc");
    List.of(0, 1, 2).forEach(pe -> job.suspect(pe, 4));

    assertThat(job.living()).hasSize(5);
  }

  @Test
  void suspicionThatWasTakenBackDoesNotCount() {
    TestJob job = new TestJob("abc");
    job.suspect(0, 2);
    job.suspect(0);
    job.suspect(1, 2);

    assertThat(job.living()).hasSize(3);
  }

  @Test
  void accusersBecomeAMajorityWhenAnotherVoterGoesOrOneOfThemIsPromoted() {
    TestJob shrinks = new TestJob("abcd");
    shrinks.suspect(0, 3);
    shrinks.suspect(1, 3);
    shrinks.end(2);
    assertThat(shrinks.living()).containsExactly(0, 1);

    TestJob grows = new TestJob("aabc");
    grows.end(0);
    grows.suspect(1, 3);
    grows.suspect(2, 3);
    grows.beat(1);
    assertThat(grows.living()).containsExactly(1, 2);
  }

  @Test
  void pausedPeStaysOnOneHost() {
    TestJob job = new TestJob("aaa");
    job.suspect(0, 2);
    job.suspect(1, 2);

    assertThat(job.living()).hasSize(3);
  }

  @Test
  void ofTwoThatLoseOnlyEachOtherOneGoes() {
    TestJob job = new TestJob("abc");
    job.suspect(0, 1);
    job.send(0, new Command.Arbitrate(job.id(1)));
    assertThat(job.living()).hasSize(3);

    job.suspect(1, 0);
    job.send(0, new Command.Arbitrate(job.id(1)));
    job.send(1, new Command.Arbitrate(job.id(0)));
    assertThat(job.living()).containsExactly(0, 2);
  }

  @Test
  void endThatHasLostMoreHostsGoes() {
    TestJob job = new TestJob("abc");
    job.send(0, new Command.Suspect(List.of(), job.ids(1, 2)));
    job.send(0, new Command.Arbitrate(job.id(2)));

    assertThat(job.living()).containsExactly(1, 2);
  }

  @Test
  void peWhoseLinksFailOneByOneCostsOnlyOneOtherItsPlace() {
    TestJob job = new TestJob("aabc");
    for (int other : List.of(3, 2)) {
      job.send(other, new Command.Suspect(List.of(), job.ids(1)));
      job.send(other, new Command.Arbitrate(job.id(1)));
    }

    assertThat(job.living()).containsExactly(0, 2);
  }

  /** Until then its lease has no end. */
  @Test
  void onOneHostTheLoserGoesOnlyOnItsOwnRequest() {
    TestJob job = new TestJob("aaa");
    job.send(0, new Command.Suspect(List.of(), job.ids(1)));
    job.send(0, new Command.Arbitrate(job.id(1)));
    assertThat(job.living()).hasSize(3);

    job.send(1, new Command.Arbitrate(job.id(0)));
    assertThat(job.living()).containsExactly(0, 2);
  }
}
