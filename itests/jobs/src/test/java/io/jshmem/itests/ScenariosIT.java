package io.jshmem.itests;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** Runs every scenario on jobs of many sizes, under each component, as processes and as threads. */
final class ScenariosIT {
  @TestFactory
  Stream<DynamicNode> everyScenarioPasses() {
    Stream<Map.Entry<Integer, String>> jobs =
        Stream.of(
            Map.entry(1, ""),
            Map.entry(2, Command.OPTIMIZED),
            Map.entry(3, "-p spml=delayed -p spml.delayed.atomics=false -p atomic=basic --threads"),
            Map.entry(5, "--threads -p memheap=buddy -p lock=ticket"));
    Stream<Map.Entry<Integer, String>> more =
        Stream.of(
            Map.entry(3, "-p atomic=basic -p memheap=buddy -p lock=ticket"),
            Map.entry(7, "--threads"),
            Map.entry(3, "--strict"),
            Map.entry(3, "-p atomic=basic"),
            Map.entry(4, "-p lock=ticket"),
            Map.entry(3, "-p spml=delayed"),
            Map.entry(4, "-p spml=delayed -p lock=ticket --threads"),
            Map.entry(2, "--threads"),
            Map.entry(8, "--threads -p memheap=buddy -p lock=ticket"));
    return Command.ifThoroughAlso(jobs, more)
        .map(job -> ScenarioJob.run(job.getKey(), job.getValue()));
  }
}
