package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_TAG;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

final class MatchTableTest {
  @Test
  void itBehavesLikeAMapOfQueues() {
    for (int seed = 0; seed < 10; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      MatchTable<Integer> table = new MatchTable<>();
      Map<List<Integer>, List<MatchTable.Entry<Integer>>> model = new HashMap<>();
      for (int step = 0; step < 2000; step++) {
        int tag = random.nextInt(1 + 10 * seed);
        int source = random.nextInt(-1, 3);
        var queue = model.computeIfAbsent(List.of(tag, source), _ -> new ArrayList<>());
        if (queue.isEmpty() || random.nextBoolean()) {
          queue.add(new MatchTable.Entry<>(step));
          table.add(queue.getLast(), tag, source);
        } else {
          table.remove(queue.remove(random.nextInt(queue.size())));
        }
        assertThat(table.first(tag, source))
            .isEqualTo(queue.isEmpty() ? null : queue.getFirst().item);
      }
      assertThat(table.items().stream().sorted())
          .isEqualTo(
              model.values().stream()
                  .flatMap(List::stream)
                  .map(entry -> entry.item)
                  .sorted()
                  .toList());
    }
  }

  @Test
  void aKeyKeepsItsContextWhateverTheTag() {
    long key = MatchKey.of(Integer.MAX_VALUE, Integer.MAX_VALUE);
    assertThat(MatchKey.tag(key)).isEqualTo(Integer.MAX_VALUE);
    assertThat(MatchKey.withAnyTag(key)).isEqualTo(MatchKey.of(Integer.MAX_VALUE, ANY_TAG));
    assertThat(MatchKey.context(MatchKey.withAnyTag(key))).isEqualTo(Integer.MAX_VALUE);
  }
}
