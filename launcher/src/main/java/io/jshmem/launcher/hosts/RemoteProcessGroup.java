package io.jshmem.launcher.hosts;

import io.jshmem.launcher.embed.ProcessHost;
import io.jshmem.launcher.output.OutputSink;
import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.ProcessGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The processes of {@code jshmem run --hosts}, started by an agent on each host. It also chooses
 * the job's secret and the address at which the PEs meet.
 */
public final class RemoteProcessGroup implements ProcessGroup {
  private static final String SECRET = "JSHMEM_JOB_SECRET";

  /** How text is encoded, which a JVM fixes as it starts and ssh does not always pass on. */
  private static final List<String> LOCALE_VARIABLES = List.of("LANG", "LC_ALL", "LC_CTYPE");

  /** A host uses its own TMPDIR, or else the launcher's if it has that folder. */
  private static final String START_AGENT =
      "if [[ -z $TMPDIR && -w $1 ]]; then export TMPDIR=$1; fi; exec bash \"$0\" agent";

  private final LaunchSpec launch;
  private final List<Placement> placements;
  private final String ssh;
  private final boolean membersGiven;
  private final List<RemoteHost> hosts = new ArrayList<>();

  /**
   * Creates the group, and starts nothing yet.
   *
   * @param ssh the command, as a shell would read it
   * @param membersGiven whether the user has set {@code bootstrap.hazelcast.members}
   */
  public RemoteProcessGroup(
      LaunchSpec launch, List<Placement> placements, String ssh, boolean membersGiven) {
    if (ssh.isBlank()) {
      throw new LaunchException("--ssh takes a command, such as 'ssh -p 2222'");
    }
    this.launch = launch;
    this.placements = placements;
    this.ssh = ssh.strip();
    this.membersGiven = membersGiven;
  }

  @Override
  public void start(Consumer<LauncherMessage> listener, OutputSink out, OutputSink err)
      throws IOException {
    for (Placement placement : placements) {
      // The terminal sends Ctrl-C to ssh too, which must stay to bring the PEs' last output.
      String script = "trap '' INT QUIT; exec " + ssh + " \"$@\"";
      Process process =
          new ProcessBuilder("sh", "-c", script, "jshmem", placement.host(), agentCommand())
              .start();
      hosts.add(new RemoteHost(placement, process, listener, out, err));
    }
    // Not awaited here, as a host that fails or a signal must be able to end the job meanwhile.
    var _ =
        CompletableFuture.allOf(
                hosts.stream().map(RemoteHost::address).toArray(CompletableFuture<?>[]::new))
            .thenRunAsync(() -> launchOnAllHosts(listener));
  }

  @Override
  public void stop() throws InterruptedException {
    long now = System.nanoTime();
    hosts.forEach(RemoteHost::disconnect);
    for (RemoteHost host : hosts) {
      host.awaitEnd(now);
    }
  }

  @Override
  public void drain() {
    // An agent ends only after its last output.
  }

  private void launchOnAllHosts(Consumer<LauncherMessage> listener) {
    Map<String, String> environment = new TreeMap<>(System.getenv());
    environment.keySet().removeIf(name -> !name.matches("(?i)J?SHMEM_.*"));
    if (environment.getOrDefault(SECRET, "").isBlank()) {
      byte[] secret = new byte[32];
      new SecureRandom().nextBytes(secret);
      environment.put(SECRET, HexFormat.of().formatHex(secret));
    }
    if (hosts.size() > 1 && !membersGiven) {
      Optional<String> member = hazelcastMember();
      if (member.isEmpty()) {
        listener.accept(
            new LauncherMessage(
                Kind.FAILED,
                0,
                "no host knows an address of its own by the name in --hosts; give one with -p bootstrap.hazelcast.members"));
        return;
      }
      environment.put("JSHMEM_BOOTSTRAP_HAZELCAST_MEMBERS", member.get());
      // Otherwise the PEs would look there for a cluster that a config file names.
      environment.put("JSHMEM_BOOTSTRAP_HAZELCAST_CLUSTER", "");
    }
    hosts.forEach(host -> host.launch(launch, environment));
  }

  /** Chooses one member, so that no cluster has to form: the first host that others can reach. */
  private Optional<String> hazelcastMember() {
    return hosts.stream()
        .map(host -> host.address().join())
        .filter(address -> !address.isEmpty())
        .min(Comparator.comparing(RemoteProcessGroup::isLoopback));
  }

  private static boolean isLoopback(String address) {
    return InetAddress.ofLiteral(address.replaceFirst(":\\d+$", "")).isLoopbackAddress();
  }

  private static String agentCommand() {
    String home = System.getProperty(ProcessHost.HOME);
    if (home == null) {
      throw new LaunchException("--hosts works only through bin/jshmem");
    }
    List<String> words = new ArrayList<>();
    words.add("JAVA_HOME=" + System.getProperty("java.home"));
    LOCALE_VARIABLES.forEach(
        name -> words.add(name + "=" + System.getenv().getOrDefault(name, "")));
    String temporary = System.getenv().getOrDefault("TMPDIR", "");
    // Through bash, because env would take a path with an equals sign for another variable.
    words.addAll(List.of("bash", "-c", START_AGENT, home + "/bin/jshmem", temporary));
    return "cd "
        + quote(System.getProperty("user.dir"))
        + " && exec env "
        + words.stream().map(RemoteProcessGroup::quote).collect(Collectors.joining(" "));
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
