package io.jshmem.cdi.internal;

import io.jshmem.Shmem;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/**
 * Reports an application as ready while its PE is in a job that can go on. It names no scope, so
 * that it is not discovered: the extension adds it where the server has the API.
 */
@Readiness
final class JobHealth implements HealthCheck {
  private final ApplicationPe pe;

  @Inject
  JobHealth(ShmemExtension extension) {
    this.pe = extension.pe();
  }

  @Override
  public HealthCheckResponse call() {
    return check(pe.outcome(), HealthCheckResponse.named("jshmem/" + pe.application()));
  }

  static HealthCheckResponse check(Future<Shmem> outcome, HealthCheckResponseBuilder response) {
    return switch (outcome.state()) {
      case SUCCESS -> describe(outcome.resultNow(), response);
      case FAILED -> down(String.valueOf(outcome.exceptionNow().getMessage()), response);
      case RUNNING, CANCELLED -> down("the job is forming", response);
    };
  }

  private static HealthCheckResponse describe(Shmem shmem, HealthCheckResponseBuilder response) {
    response.withData("pe", shmem.myPe()).withData("size", shmem.nPes());
    // Failed peers are only reported. If they made this PE unready, one server's failure would take
    // all the others out of service.
    Set<Integer> failed = shmem.membership().failed();
    if (shmem.membership().isOpen()) {
      response.withData("members", shmem.membership().members().toString());
    } else if (!failed.isEmpty()) {
      response.withData("failed", failed.toString());
    }
    if (!shmem.membership().hasMajority()) {
      return down("this PE is cut off from the majority of the job's hosts", response);
    }
    List<Integer> gone =
        IntStream.range(0, shmem.nPes())
            .filter(pe -> !shmem.isAccessible(pe) && !failed.contains(pe))
            .boxed()
            .toList();
    return gone.isEmpty() ? response.up().build() : down("PEs " + gone + " are gone", response);
  }

  private static HealthCheckResponse down(String reason, HealthCheckResponseBuilder response) {
    return response.withData("reason", reason).down().build();
  }
}
