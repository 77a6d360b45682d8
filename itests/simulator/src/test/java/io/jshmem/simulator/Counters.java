package io.jshmem.simulator;

import static io.jshmem.simulator.Property.DURABILITY;
import static io.jshmem.simulator.Property.EXACTLY_ONCE;

import io.jshmem.control.Command;
import io.jshmem.control.JobState;
import io.jshmem.control.RequestId;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Each program counts up through the log, which shows a command that is lost, late or repeated. */
final class Counters implements Workload {
  /** Each program's last number, in the state machine. */
  static final class Table {
    private final SortedMap<String, Long> numbers = new TreeMap<>();

    void apply(RequestId request, Decoder command, JobState job) {
      String program = command.getText();
      long number = command.getLong();
      long last = numbers.getOrDefault(program, 0L);
      EXACTLY_ONCE.check(number > last, "command %d of %s follows its %d", number, program, last);
      numbers.put(program, number);
      job.reply(request, new Encoder().putLong(number).putLong(last).toBytes());
    }

    void write(Encoder out) {
      out.putAll(numbers.entrySet(), each -> out.putText(each.getKey()).putLong(each.getValue()));
    }

    void read(Decoder in) {
      numbers.clear();
      in.repeat(() -> numbers.put(in.getText(), in.getLong()));
    }
  }

  private final World world;
  private final Requests requests;
  private final Map<Node, Long> sent = new HashMap<>();
  private final Map<Node, Long> confirmed = new HashMap<>();

  Counters(World world) {
    this.world = world;
    this.requests = new Requests(world);
  }

  @Override
  public void perform(Node node) {
    for (int burst = world.below(3); burst >= 0; burst--) {
      probe(node, () -> {});
    }
  }

  @Override
  public void probe(Node node, Runnable success) {
    count(node, 0, success);
  }

  /** Puts more into the log than any component keeps, so that whoever lags needs a snapshot. */
  void flood(Node node) {
    for (long left = 40; left > 0; left--) {
      node.after(left * 10 * Scheduler.MILLIS, () -> count(node, 220 << 10, () -> {}));
    }
  }

  private void count(Node node, int padding, Runnable success) {
    long number = sent.merge(node, 1L, Long::sum);
    long confirmedBefore = confirmed.getOrDefault(node, 0L);
    Command count =
        new Command.Extended(
            CombinedState.counterCommand()
                .putText(node.name())
                .putLong(number)
                .putBytes(new byte[padding])
                .toBytes());
    requests.await(
        node,
        "count " + number,
        node.control().proposer().request(count),
        reply -> {
          Decoder in = new Decoder(reply);
          EXACTLY_ONCE.check(in.getLong() == number, "%s has another command's reply", node);
          DURABILITY.check(in.getLong() >= confirmedBefore, "a count of %s is lost", node);
          confirmed.merge(node, number, Math::max);
          success.run();
        });
  }

  @Override
  public List<String> unanswered() {
    return requests.unanswered();
  }
}
