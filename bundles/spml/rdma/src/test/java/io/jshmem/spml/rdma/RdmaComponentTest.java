package io.jshmem.spml.rdma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jshmem.spi.Job;
import io.jshmem.spi.Parameter;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When the component says that it cannot run. None of these tests loads UCX. */
final class RdmaComponentTest {
  private static final Map<String, String> MISSING = Map.of("spml.rdma.library", "missing.so");

  @Test
  void withoutACardItStepsAsideBeforeItLooksForTheLibrary() {
    assumeTrue(RdmaDevices.activePorts().isEmpty(), "needs a host without RDMA");
    assertThat(obstacle(job(MISSING))).startsWith("no RDMA device");
  }

  @Test
  void namedBesideTcpItNeedsACardUnlessTheUserChoseItsTransports() {
    assumeTrue(System.getenv("UCX_TLS") == null, "needs UCX_TLS unset");
    assertThat(UcxSettings.needCard(job(Map.of(), "rdma", "tcp"))).isTrue();
    assertThat(UcxSettings.needCard(job(Map.of("spml.rdma.transports", "tcp"), "rdma", "tcp")))
        .isFalse();
    assertThat(UcxSettings.needCard(job(Map.of(), "rdma", "shm"))).isFalse();
  }

  @Test
  void withoutTheLibraryItSaysWhatToInstall() {
    assertThat(obstacle(job(MISSING, "rdma"))).contains("missing.so cannot be loaded; install UCX");
  }

  @Test
  void aLibraryThatIsNotUcxIsRefused() {
    String library = System.getProperty("java.home") + "/lib/libjava.so";
    assertThat(obstacle(job(Map.of("spml.rdma.library", library), "rdma")))
        .contains("is not the libucp of a recent UCX");
  }

  private static String obstacle(Job job) {
    return new RdmaComponent().obstacle(job).orElse("");
  }

  private static Job job(Map<String, String> parameters, String... spml) {
    return (Job)
        Proxy.newProxyInstance(
            Job.class.getClassLoader(),
            new Class<?>[] {Job.class},
            (_, method, arguments) ->
                switch (method.getName()) {
                  case "asksFor" -> List.of(spml).contains((String) arguments[1]);
                  case "get" -> {
                    Parameter<?> parameter = (Parameter<?>) arguments[0];
                    yield parameter.parse(
                        parameters.getOrDefault(parameter.name(), parameter.defaultText()));
                  }
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }
}
