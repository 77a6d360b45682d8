package io.jshmem.replicated;

import io.jshmem.Codec;
import io.jshmem.control.Command;
import io.jshmem.control.Extension;
import io.jshmem.control.JobState;
import io.jshmem.control.LogEntries;
import io.jshmem.control.Member;
import io.jshmem.spi.Table;
import io.jshmem.testkit.SortedTable;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One PE's table of objects in a job, which a test gives commands directly. */
final class TestTable {
  private static final Extension NO_NAMES =
      (Extension)
          Proxy.newProxyInstance(
              Extension.class.getClassLoader(),
              new Class<?>[] {Extension.class},
              (_, _, _) -> null);

  final ObjectTable objects;
  final JobState state;

  private TestTable(boolean hasStore, Function<ObjectTable, JobState> job) {
    objects = new ObjectTable(SortedTable::new, hasStore);
    state = job.apply(objects);
  }

  /** Each PE is on a host of its own. */
  static TestTable fixed(int size, boolean hasStore) {
    List<Member> members =
        IntStream.range(0, size)
            .mapToObj(pe -> Member.initial(pe, "host" + pe, "at " + pe))
            .toList();
    return new TestTable(hasStore, objects -> new JobState(NO_NAMES, objects, members));
  }

  static TestTable open(int listedHosts) {
    return new TestTable(
        true,
        objects ->
            JobState.open(NO_NAMES, objects, Member.initial(0, "host0", "at 0"), 8, listedHosts));
  }

  /** Returns all contents as text. */
  static String describe(ObjectTable table) {
    StringBuilder text = new StringBuilder().append(table.bytes());
    for (StoredObject object : table.byName().values()) {
      text.append(
          List.of(
              object.name,
              object.id,
              object.kind,
              object.capacity,
              object.first,
              object.end,
              object.entries));
      for (long cursor = 0; cursor != Table.END; ) {
        cursor =
            object.scan(
                cursor,
                (key, value) -> text.append(List.of(Arrays.hashCode(key), Arrays.hashCode(value))));
      }
    }
    return text.toString();
  }

  ObjectReply apply(ObjectCommand command) {
    return apply(0, command);
  }

  ObjectReply apply(int pe, ObjectCommand command) {
    byte[] reply =
        objects.apply(
            state.memberTable().get(pe).id(),
            ObjectCommandCodec.encode(command),
            state.memberTable());
    return reply == null ? null : ObjectReply.decode(reply);
  }

  long create(String name, ObjectKind kind, int capacity) {
    apply(new ObjectCommand.Create(name, kind, capacity, Long.MAX_VALUE));
    return objects.byName().get(name).id();
  }

  ObjectReply put(long map, long key, byte[] value, long limit) {
    return apply(
        new ObjectCommand.Put(
            map,
            Codec.LONG.encode(key),
            ObjectCommand.Condition.ALWAYS,
            new byte[0],
            Expiry.attach(value, Expiry.NEVER),
            false,
            0,
            limit));
  }

  void fail(int pe, int witness) {
    LogEntries.apply(
        state, witness, new Command.Ended(state.memberTable().get(pe).id(), "has ended"));
  }
}
