package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.spml.Checks;
import io.jshmem.itests.spml.DataChecks;
import io.jshmem.itests.spml.FailureChecks;
import io.jshmem.itests.spml.ProcessChecks;
import io.jshmem.itests.spml.ThreadChecks;
import java.io.File;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the {@link Checks} of an endpoint's contract on each transport over a network. */
final class TransportContractIT {
  private static final String TCP = "io.jshmem.spml.tcp.TcpComponent";
  private static final String RDMA = "io.jshmem.spml.rdma.RdmaComponent";

  @TestFactory
  Stream<DynamicNode> tcp() {
    return run("tcp", TCP, "", List.of(DataChecks.class, ThreadChecks.class));
  }

  @TestFactory
  Stream<DynamicNode> tcpWithTls() {
    return run("tcp", TCP, "true", List.of(ThreadChecks.class));
  }

  @TestFactory
  Stream<DynamicNode> rdma() {
    Command.requireUcx();
    return run(
        "rdma",
        RDMA,
        "",
        List.of(DataChecks.class, FailureChecks.class, ProcessChecks.class, ThreadChecks.class));
  }

  private static Stream<DynamicNode> run(
      String bundle, String component, String tls, List<Class<? extends Checks>> suites) {
    return suites.stream()
        .flatMap(
            suite -> {
              List<String> java =
                  List.of(
                      Command.JAVA.toString(),
                      "--enable-native-access=ALL-UNNAMED",
                      "-XX:-UsePerfData",
                      "-XX:SoftRefLRUPolicyMSPerMB=0",
                      "-Dspml.tcp.tls=" + tls,
                      "-cp",
                      String.join(
                          File.pathSeparator, Command.PROGRAMS, classes("api"), classes("spi")),
                      Checks.class.getName(),
                      jar("spml-" + bundle),
                      component,
                      suite.getName());
              Command.Result result = new Command(java).env("UCX_TLS", "tcp").finish();
              return Checks.of(suite).stream()
                  .map(Method::getName)
                  .map(
                      name ->
                          DynamicTest.dynamicTest(
                              name,
                              () -> assertThat(result.out()).as(result.err()).contains(name)));
            });
  }

  /** Returns a bundle's jar, which has the libraries that it embeds. */
  private static String jar(String bundle) {
    return Command.CHECKOUT
        .resolve("launcher/target/classes/io/jshmem/launcher/bundles/jshmem-" + bundle + ".jar")
        .toString();
  }

  private static String classes(String bundle) {
    return Command.CHECKOUT.resolve("bundles/" + bundle + "/target/classes").toString();
  }
}
