package io.jshmem.itests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.testkit.CallHistory;
import io.jshmem.testkit.CallHistory.Call;
import io.jshmem.testkit.CallHistory.Operation;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The calls of all {@link ReplicatedTask}s, whose processes share one monotonic clock. Thread-safe.
 */
final class RecordedCalls {
  private final CallHistory history = new CallHistory();

  /** Each PE's call that has no result yet. */
  private final Map<Integer, Call> open = new HashMap<>();

  synchronized void read(int pe, String[] words) {
    long time = Long.parseLong(words[1]);
    if (words[0].equals("call")) {
      open.put(
          pe,
          new Call(
              words[2],
              Operation.valueOf(words[3]),
              Long.parseLong(words[4]),
              0,
              OptionalLong.empty(),
              time,
              Long.MAX_VALUE));
    } else if (open.containsKey(pe)) {
      Call call = open.remove(pe);
      OptionalLong result =
          words[0].equals("result")
              ? OptionalLong.of(Long.parseLong(words[2]))
              : OptionalLong.empty();
      history.add(
          new Call(
              call.object(), call.operation(), call.argument(), 0, result, call.start(), time));
    }
  }

  /** Call it once all lines are read. Returns the number of calls. */
  synchronized int requireLinearizable() {
    open.values().forEach(history::add);
    open.clear();
    assertThat(history.firstViolation()).as("the findings").isEmpty();
    return history.size();
  }
}
