package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.internal.Salvage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Does harm to a job of {@link ChaosProgram}s, as a seed chooses, and checks that it recovers each
 * time and has expelled only PEs that the harm had hit. System properties steer it, and those that
 * start with {@code jshmem.} go to the PEs:
 *
 * <ul>
 *   <li>{@code hosts}: that of each PE, inside cluster.sh, or a dash for each on this host;
 *   <li>{@code transports}: the values of {@code spml} between which the PEs swap;
 *   <li>{@code seed}, {@code faults} and {@code minutes}: it ends when both are reached;
 *   <li>{@code kinds}: a pattern that the names of the {@link Fault}s must match;
 *   <li>{@code timeout}: {@code job.failure-timeout} in milliseconds, by default 3,000;
 *   <li>{@code spared}: a PE that is never killed, and whose usage must stay flat;
 *   <li>{@code planted}: {@code no-lock} or {@code lost-store}, which the check must notice.
 * </ul>
 */
public final class Chaos {
  private final Random random = new Random(Long.getLong("seed"));
  private final int timeout = Integer.getInteger("timeout", 3000);
  private final String planted = System.getProperty("planted", "");
  private final int spared = Integer.getInteger("spared", -1);
  private final Network network = new Network();
  private final Path folder;
  private final ChaosJob job;

  private Chaos(Path folder, List<String> hosts) throws IOException {
    this.folder = folder;
    List<String> options = new ArrayList<>();
    options.add("-Djshmem.job.failure-timeout=" + timeout + "ms");
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.matches("jshmem\\..*|transports|planted"))
        .forEach(name -> options.add("-D" + name + "=" + System.getProperty(name)));
    this.job = new ChaosJob(folder, hosts, options);
  }

  public static void main(String[] args) throws Exception {
    Chaos chaos = new Chaos(Path.of(args[0]), List.of(System.getProperty("hosts").split(" ", -1)));
    try {
      chaos.run(
          Integer.getInteger("faults"),
          Instant.now().plus(Duration.ofMinutes(Long.getLong("minutes", 0))));
    } catch (AssertionError e) {
      chaos.job.showLogs();
      throw e;
    } finally {
      for (PeProcess pe : chaos.job.started()) {
        pe.kill();
      }
    }
  }

  private void run(int faults, Instant end) throws Exception {
    job.recover();
    Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    List<Fault> deck = new ArrayList<>();
    for (int done = 0; done < faults || Instant.now().isBefore(end); done++) {
      if (deck.isEmpty()) {
        Fault.possible(job.spansHosts)
            .filter(fault -> fault.name().matches(System.getProperty("kinds", ".*")))
            .forEach(deck::add);
        Collections.shuffle(deck, random);
      }
      Fault fault = deck.removeFirst();
      List<PeProcess> order =
          new ArrayList<>(job.all.stream().filter(pe -> pe.number != spared).toList());
      Collections.shuffle(order, random);
      log("fault " + done + ": " + fault + " of " + order.getFirst() + " in the order " + order);
      Set<Member> before = job.members();
      Thread.sleep(random.nextInt(300));
      List<List<PeProcess>> dispensable = inflict(fault, order);
      job.recover();
      List<PeProcess> expelled =
          job.all.stream().filter(pe -> !before.contains(pe.member())).toList();
      assertThat(dispensable)
          .as("the groups that %s may cost their place, when it has cost %s", fault, expelled)
          .anyMatch(group -> group.containsAll(expelled));
      counts.merge(fault, 1, Integer::sum);
      if (spared >= 0) {
        job.all.get(spared).askUsage();
      }
    }
    job.recover(); // For the doubts of the last recovery.
    if (spared >= 0) {
      requireFlat(job.all.get(spared).usages());
    }
    for (PeProcess pe : job.started()) {
      pe.kill();
    }
    int calls = job.checker.calls.requireLinearizable();
    IO.println(
        "survived "
            + counts
            + " with "
            + job.checker.transfers()
            + " transfers and "
            + calls
            + " replicated calls");
  }

  /** Returns the groups of PEs of which one may be expelled for it. */
  private List<List<PeProcess>> inflict(Fault fault, List<PeProcess> order) throws Exception {
    PeProcess victim = order.getFirst();
    List<String> otherHosts =
        Stream.concat(order.stream(), job.all.stream())
            .map(pe -> pe.host)
            .filter(host -> !host.equals(victim.host))
            .distinct()
            .toList();
    return switch (fault) {
      case KILL -> {
        kill(victim);
        job.awaitWork(job.started(), List.of(victim.number).toString()::equals);
        yield List.of(List.of(victim));
      }
      case KILL_TWO -> {
        kill(victim);
        Thread.sleep(random.nextInt(200));
        kill(order.get(1));
        yield List.of(order.subList(0, 2));
      }
      case KILL_WHILE_RETURNING -> {
        kill(victim);
        victim.start();
        Thread.sleep(random.nextInt(job.spansHosts ? 8000 : 4000));
        PeProcess second = order.get(random.nextInt(2));
        kill(second);
        yield List.of(List.of(victim, second));
      }
      case PAUSE -> {
        victim.signal("STOP");
        Thread.sleep(random.nextInt(job.spansHosts ? 2 * timeout : 1500));
        victim.signal("CONT");
        yield List.of(job.spansHosts ? List.of(victim) : List.of());
      }
      case PARTITION -> {
        for (String other : otherHosts) {
          network.cut(victim.host, other);
        }
        yield endure(List.of(on(victim.host)), true);
      }
      case ONE_WAY -> {
        boolean isHeard = random.nextBoolean();
        for (String other : otherHosts) {
          network.dropFrom(isHeard ? other : victim.host, isHeard ? victim.host : other);
        }
        yield endure(List.of(on(victim.host)), true);
      }
      case CUT -> {
        network.cut(victim.host, otherHosts.getFirst());
        yield endure(List.of(on(victim.host), on(otherHosts.getFirst())), true);
      }
      case ONE_WAY_CUT -> {
        network.dropFrom(otherHosts.getFirst(), victim.host);
        yield endure(List.of(on(victim.host), on(otherHosts.getFirst())), true);
      }
      case DEAF -> {
        network.deafen(victim.host, new Ports(victim.number).transports());
        yield System.getProperty("transports").contains("rdma")
            ? endurePartialDeafness(victim)
            : endure(List.of(List.of(victim)), false);
      }
      case DEAF_LOG -> {
        network.deafen(victim.host, new Ports(victim.number).log());
        yield endure(List.of(List.of(victim)), false);
      }
    };
  }

  /**
   * Heals the network either at a random moment around the time-out, or once the PEs that it has
   * not hit work again. Connections that a deaf PE has opened itself may keep it in the job.
   */
  private List<List<PeProcess>> endure(List<List<PeProcess>> hit, boolean mustExpel)
      throws Exception {
    boolean isBrief = random.nextBoolean();
    Thread.sleep(isBrief ? random.nextInt(2 * timeout) : timeout);
    if (!isBrief) {
      job.awaitWork(
          job.all.stream().filter(pe -> hit.stream().noneMatch(some -> some.contains(pe))).toList(),
          failed -> !mustExpel || !failed.equals("[]"));
    }
    network.heal();
    log("healed");
    return hit;
  }

  /**
   * Two PEs share one connection of UCX's tcp, so a deaf PE keeps the links that it has opened
   * itself. If it loses only one, nobody can tell which end is at fault, and either may go first.
   */
  private List<List<PeProcess>> endurePartialDeafness(PeProcess deaf) throws Exception {
    List<PeProcess> others = job.all.stream().filter(pe -> !pe.equals(deaf)).toList();
    Thread.sleep(timeout);
    job.awaitWork(others, others.size() - 1, _ -> true);
    network.heal();
    log("healed");
    return others.stream()
        .filter(pe -> !pe.host.equals(deaf.host))
        .map(pe -> List.of(deaf, pe))
        .toList();
  }

  private List<PeProcess> on(String host) {
    return job.all.stream().filter(pe -> pe.host.equals(host)).toList();
  }

  private void kill(PeProcess victim) throws Exception {
    victim.kill();
    if (planted.equals("lost-store")) {
      Stream.of(".data", ".names")
          .forEach(
              suffix -> folder.resolve("store/pe-" + victim.number + suffix).toFile().delete());
      // Or the PE would be refused, and the ledger's check would have nothing to find.
      Salvage.ZERO.request(folder.resolve("store"), victim.number);
    }
  }

  private static void log(String event) {
    System.err.println(LocalTime.now(ZoneOffset.UTC) + " " + event);
  }

  /** Compares the least of the second quarter, when all is warm, with that of the last. */
  private static void requireFlat(List<Usage> usages) {
    int quarter = usages.size() / 4;
    Map<String, ToLongFunction<Usage>> measures =
        new TreeMap<>(
            Map.of(
                "heap",
                Usage::heapBytes,
                "resident",
                Usage::residentBytes,
                "threads",
                Usage::threads,
                "descriptors",
                Usage::descriptors,
                "mappings",
                Usage::mappings));
    measures.forEach(
        (name, measure) -> {
          long early =
              usages.subList(quarter, 2 * quarter).stream().mapToLong(measure).min().orElseThrow();
          long late =
              usages.subList(3 * quarter, usages.size()).stream()
                  .mapToLong(measure)
                  .min()
                  .orElseThrow();
          IO.println(name + " " + early + " " + late);
          assertThat(late).as(name).isLessThanOrEqualTo(early + early / 10 + 2);
        });
  }
}
