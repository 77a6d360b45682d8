package io.jshmem.simulator;

import static io.jshmem.simulator.Property.LINEARIZABILITY;

import io.jshmem.Codec;
import io.jshmem.control.Command;
import io.jshmem.replicated.Expiry;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectCommand.Condition;
import io.jshmem.replicated.ObjectCommandCodec;
import io.jshmem.replicated.ObjectKind;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.StoredObject;
import io.jshmem.spi.Table;
import io.jshmem.testkit.CallHistory;
import io.jshmem.testkit.CallHistory.Call;
import io.jshmem.testkit.CallHistory.Operation;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The programs use a replicated counter, map and queue, and their calls must be linearizable. */
final class ObjectCalls implements Workload {
  private static final byte[] NONE = {};

  /** A call whose caller has no result yet, and may never get one. */
  private record Open(Node node, Call call) {}

  private final Run run;
  private final World world;
  private final Requests requests;
  private final CallHistory history = new CallHistory();
  private final Set<Open> open = new LinkedHashSet<>();

  /** Orders the starts and ends, of which several may fall on one simulated time. */
  private long moment;

  ObjectCalls(Run run) {
    this.run = run;
    this.world = run.world();
    this.requests = new Requests(world);
  }

  /** Returns a number that depends on all contents. */
  static long digest(ObjectTable table) {
    long[] digest = {0};
    for (StoredObject object : table.byName().values()) {
      digest[0] =
          31 * digest[0] + Objects.hash(object.id(), object.head(), object.tail(), object.size());
      for (long cursor = 0; cursor != Table.END; ) {
        cursor =
            object.scan(
                cursor,
                (key, value) ->
                    digest[0] +=
                        Arrays.hashCode(key)
                            * (31L + value.length + Arrays.hashCode(Arrays.copyOf(value, 16))));
      }
    }
    return digest[0];
  }

  @Override
  public void perform(Node node) {
    // Several PEs in quick succession, since only calls that are close in time show a stale read.
    ObjectKind kind = world.oneOf(List.of(ObjectKind.values()));
    use(
        node,
        kind,
        () ->
            Stream.of(node, world.oneOf(run.nodes()), world.oneOf(run.nodes()))
                .forEach(next -> use(next, kind, () -> {})));
  }

  @Override
  public void probe(Node node, Runnable success) {
    use(node, ObjectKind.COUNTER, success);
  }

  /** Makes a snapshot take several parts, and goes on changing what those have. */
  void enlarge(Node node) {
    find(
        node,
        "large",
        ObjectKind.MAP,
        id -> {
          for (long step = 0; step < 12; step++) {
            long key = step % 4;
            node.after(
                step * step * 50 * Scheduler.MILLIS,
                () ->
                    update(
                        node,
                        put(
                            id,
                            key,
                            Condition.ALWAYS,
                            0,
                            Arrays.copyOf(Codec.LONG.encode(moment++), 140 << 10)),
                        _ -> {}));
          }
        });
  }

  @Override
  public List<String> unanswered() {
    return requests.unanswered();
  }

  /** Nothing is promised of what a majority of the voters has taken with it. */
  @Override
  public void checkAtRest(List<Node> members) {
    if (!run.tree().hasDroppedEntries()) {
      open.forEach(each -> world.reach(Situation.CALL_WITHOUT_RESULT));
      open.forEach(each -> history.add(each.call));
      world.reach(Situation.HISTORY_CHECKED);
      Optional<Call> violation = history.firstViolation();
      LINEARIZABILITY.check(violation.isEmpty(), "no order explains %s", violation);
    }
  }

  private void use(Node node, ObjectKind kind, Runnable success) {
    // Each call that has no result doubles the orders that the check may have to try.
    boolean mayChange =
        open.stream().filter(each -> each.call.object().startsWith(kind.name())).count() < 4;
    if (node.isActing() && !node.pe().isPaused()) {
      find(
          node,
          kind.name(),
          kind,
          id -> call(node, kind, id, mayChange && world.chance(0.6), success));
    }
  }

  private void call(Node node, ObjectKind kind, long id, boolean changes, Runnable success) {
    long value = ++moment;
    long key = world.below(2);
    String object = kind.name() + (kind == ObjectKind.MAP ? key : "");
    boolean isSecondKind = world.chance(0.5);
    ToLongFunction<StoredObject> reader =
        switch (kind) {
          case COUNTER -> StoredObject::value;
          case MAP -> map -> valueOf(map.get(Codec.LONG.encode(key)));
          case QUEUE -> StoredObject::size;
        };
    long expected = reader.applyAsLong(node.objects().get(id));
    Operation operation =
        switch (kind) {
          case COUNTER ->
              !changes ? Operation.GET : isSecondKind ? Operation.COMPARE_AND_SET : Operation.ADD;
          case MAP ->
              !changes ? Operation.GET : isSecondKind ? Operation.COMPARE_AND_SET : Operation.SWAP;
          case QUEUE -> !changes ? Operation.SIZE : isSecondKind ? Operation.POLL : Operation.OFFER;
        };
    Open started =
        new Open(
            node,
            new Call(
                object, operation, value, expected, OptionalLong.empty(), value, Long.MAX_VALUE));
    LongConsumer end =
        result -> {
          open.remove(started);
          history.add(
              new Call(
                  object, operation, value, expected, OptionalLong.of(result), value, ++moment));
          world.trace(
              "%s: %s of %s with %d, begun at %d, gives %d",
              node, operation, object, expected, value, result);
          success.run();
        };
    if (!changes) {
      requests.await(
          node,
          "a read",
          node.control().readBarrier(),
          _ -> end.accept(reader.applyAsLong(node.objects().get(id))));
      drive(node);
      return;
    }
    open.add(started);
    byte[] bytes = Codec.LONG.encode(value);
    ObjectCommand command =
        switch (operation) {
          case ADD -> new ObjectCommand.Add(id, value);
          case SWAP -> put(id, key, Condition.ALWAYS, 0, bytes);
          case OFFER -> new ObjectCommand.Enqueue(id, bytes, Long.MAX_VALUE);
          case POLL -> new ObjectCommand.Dequeue(id, -1);
          default ->
              kind == ObjectKind.COUNTER
                  ? new ObjectCommand.Assign(id, OptionalLong.of(expected), value)
                  : put(
                      id, key, expected == 0 ? Condition.ABSENT : Condition.EQUAL, expected, bytes);
        };
    boolean givesValue = operation != Operation.OFFER && operation != Operation.COMPARE_AND_SET;
    update(
        node,
        command,
        reply -> end.accept(givesValue ? valueOf(reply.value()) : reply.isDone() ? 1 : 0));
  }

  private void find(Node node, String name, ObjectKind kind, LongConsumer then) {
    if (node.objects().byName().containsKey(name)) {
      then.accept(node.objects().byName().get(name).id());
    } else {
      update(
          node,
          new ObjectCommand.Create(name, kind, CallHistory.CAPACITY, Long.MAX_VALUE),
          _ -> find(node, name, kind, then));
    }
  }

  private void update(Node node, ObjectCommand command, Consumer<ObjectReply> then) {
    requests.await(
        node,
        command.getClass().getSimpleName(),
        node.control().proposer().request(new Command.Update(ObjectCommandCodec.encode(command))),
        reply -> then.accept(ObjectReply.decode(reply)));
    drive(node);
  }

  /** As the program's thread does. */
  private static void drive(Node node) {
    node.control().catchUp();
    node.wake();
  }

  private static ObjectCommand put(
      long id, long key, Condition condition, long expected, byte[] value) {
    return new ObjectCommand.Put(
        id,
        Codec.LONG.encode(key),
        condition,
        expected == 0 ? NONE : Codec.LONG.encode(expected),
        Expiry.attach(value, Expiry.NEVER),
        false,
        0,
        Long.MAX_VALUE);
  }

  private static long valueOf(byte @Nullable [] bytes) {
    return bytes == null ? 0 : ByteBuffer.wrap(bytes).getLong();
  }
}
