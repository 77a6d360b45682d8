package io.jshmem.cdi.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.Membership;
import io.jshmem.Shmem;
import io.jshmem.StartupException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponse.Status;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.junit.jupiter.api.Test;

/** The health of PE 0 of three. */
final class JobHealthTest {
  private final SortedSet<Integer> failed = new TreeSet<>();
  private final Set<Integer> accessible = new HashSet<>(Set.of(0, 1, 2));
  private final Map<String, Object> data = new HashMap<>();
  private boolean hasMajority = true;
  private boolean isOpen;

  @Test
  void isDownUntilThePeHasJoined() {
    assertThat(check(new CompletableFuture<>())).isEqualTo(Status.DOWN);
    assertThat(data).containsEntry("reason", "the job is forming");
  }

  @Test
  void isDownWithTheCauseIfJoiningFails() {
    assertThat(check(CompletableFuture.failedFuture(new StartupException("no room"))))
        .isEqualTo(Status.DOWN);
    assertThat(data).containsEntry("reason", "no room");
  }

  @Test
  void isUpInAJob() {
    assertThat(check(joined())).isEqualTo(Status.UP);
    assertThat(data).isEqualTo(Map.of("pe", 0L, "size", 3L));
  }

  @Test
  void staysUpWhenAPeerFailsAndNamesIt() {
    failed.add(2);
    accessible.remove(2);
    assertThat(check(joined())).isEqualTo(Status.UP);
    assertThat(data).containsEntry("failed", "[2]");
  }

  @Test
  void namesTheMembersOfAnOpenJobAndNotItsFreeNumbers() {
    isOpen = true;
    failed.add(1);
    accessible.remove(1);
    assertThat(check(joined())).isEqualTo(Status.UP);
    assertThat(data).containsEntry("members", "[0, 2]").doesNotContainKey("failed");
  }

  @Test
  void isDownWithoutAMajority() {
    hasMajority = false;
    assertThat(check(joined())).isEqualTo(Status.DOWN);
    assertThat(data.get("reason")).asString().contains("majority");
  }

  @Test
  void isDownIfAPeerIsGoneFromAJobThatCannotSurviveThat() {
    accessible.remove(1);
    assertThat(check(joined())).isEqualTo(Status.DOWN);
    assertThat(data).containsEntry("reason", "PEs [1] are gone");
  }

  private Status check(Future<Shmem> outcome) {
    return JobHealth.check(outcome, new Response()).getStatus();
  }

  private Future<Shmem> joined() {
    Membership membership =
        proxy(
            Membership.class,
            (_, method, _) ->
                switch (method.getName()) {
                  case "failed" -> failed;
                  case "members" -> new TreeSet<>(accessible);
                  case "isOpen" -> isOpen;
                  default -> hasMajority;
                });
    return completedFuture(
        proxy(
            Shmem.class,
            (_, method, arguments) ->
                switch (method.getName()) {
                  case "myPe" -> 0;
                  case "nPes" -> 3;
                  case "isAccessible" -> accessible.contains((Integer) arguments[0]);
                  default -> membership;
                }));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  /** The builder that a server would supply. */
  private final class Response extends HealthCheckResponseBuilder {
    private boolean isUp;

    @Override
    public Response name(String name) {
      return this;
    }

    @Override
    public Response withData(String key, String value) {
      data.put(key, value);
      return this;
    }

    @Override
    public Response withData(String key, long value) {
      data.put(key, value);
      return this;
    }

    @Override
    public Response withData(String key, boolean value) {
      data.put(key, value);
      return this;
    }

    @Override
    public Response up() {
      return status(true);
    }

    @Override
    public Response down() {
      return status(false);
    }

    @Override
    public Response status(boolean up) {
      isUp = up;
      return this;
    }

    @Override
    public HealthCheckResponse build() {
      return new HealthCheckResponse("", isUp ? Status.UP : Status.DOWN, Optional.of(data));
    }
  }
}
