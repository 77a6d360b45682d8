package io.jshmem.replicated;

import static java.util.Objects.requireNonNull;

import io.jshmem.spi.Table;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All objects, and the few kinds of change from which every command is made. Each change is also a
 * record. Snapshots, stores and backups are sequences of those, as docs/store-format.md describes.
 */
final class Contents implements AutoCloseable {
  /** What an entry counts against {@code replicated.size}, beside its bytes. */
  private static final int ENTRY_OVERHEAD = 32;

  private static final byte CREATE = '+';
  private static final byte DROP = '-';
  private static final byte CLEAR = '0';
  private static final byte NUMBERS = '=';
  private static final byte PUT = 'P';
  private static final byte REMOVE = 'R';

  private final Supplier<Table> tables;
  private final Map<Long, StoredObject> byId = new LinkedHashMap<>();
  private final SortedMap<String, StoredObject> byName = new TreeMap<>();
  private final List<ContentsCopy> copies = new ArrayList<>();
  private long bytes;
  private long changes;

  Contents(Supplier<Table> tables) {
    this.tables = tables;
  }

  static long bytesOf(byte[] key, byte @Nullable [] value) {
    return value == null ? 0 : (long) key.length + value.length + ENTRY_OVERHEAD;
  }

  static Encoder writeObject(StoredObject object, Encoder out) {
    out.putByte(CREATE).putLong(object.id).putText(object.name);
    return writeNumbers(object, out.putByte(object.kind.letter).putInt(object.capacity));
  }

  static Encoder writePut(long id, byte[] key, byte[] value, Encoder out) {
    return out.putByte(PUT).putLong(id).putBytes(key).putBytes(value);
  }

  long bytes() {
    return bytes;
  }

  /** Returns a number that rises with each change. */
  long changes() {
    return changes;
  }

  @Nullable StoredObject get(long id) {
    return byId.get(id);
  }

  SortedMap<String, StoredObject> byName() {
    return byName;
  }

  StoredObject create(long id, String name, ObjectKind kind, int capacity) {
    StoredObject object = new StoredObject(id, name, kind, capacity);
    byId.put(id, object);
    byName.put(name, object);
    bytes += kind.emptyBytes;
    record(out -> writeObject(object, out));
    return object;
  }

  void drop(StoredObject object) {
    closeTable(object);
    byId.remove(object.id);
    byName.remove(object.name);
    bytes -= object.kind.emptyBytes;
    record(out -> out.putByte(DROP).putLong(object.id));
  }

  void clear(StoredObject object) {
    closeTable(object);
    record(out -> out.putByte(CLEAR).putLong(object.id));
  }

  void setNumbers(StoredObject object, long first, long end) {
    object.first = first;
    object.end = end;
    record(out -> writeNumbers(object, out));
  }

  /** Returns the value that it has replaced. */
  byte @Nullable [] put(StoredObject object, byte[] key, byte[] value) {
    if (object.table == null) {
      object.table = tables.get();
    }
    byte[] previous = object.table.put(key, value);
    count(object, previous == null ? 1 : 0, bytesOf(key, value) - bytesOf(key, previous));
    if (object.kind == ObjectKind.MAP) {
      object.noteExpiry(Expiry.of(value));
    }
    record(out -> writePut(object.id, key, value, out));
    return previous;
  }

  /** Returns the value that it has removed. */
  byte @Nullable [] remove(StoredObject object, byte[] key) {
    byte[] previous = object.table == null ? null : object.table.remove(key);
    if (previous != null) {
      count(object, -1, -bytesOf(key, previous));
      record(out -> out.putByte(REMOVE).putLong(object.id).putBytes(key));
    }
    return previous;
  }

  /** Makes the changes that some records describe. */
  void replay(byte[] records) {
    for (Decoder in = new Decoder(records); !in.isAtEnd(); ) {
      byte type = in.getByte();
      long id = in.getLong();
      switch (type) {
        case CREATE -> create(id, in.getText(), ObjectKind.of(in.getByte()), in.getInt());
        case DROP -> drop(existing(id));
        case CLEAR -> clear(existing(id));
        case NUMBERS -> setNumbers(existing(id), in.getLong(), in.getLong());
        case PUT -> put(existing(id), in.getBytes(), in.getBytes());
        case REMOVE -> remove(existing(id), in.getBytes());
        default -> throw new IllegalArgumentException("no record has the type " + type);
      }
    }
  }

  ContentsCopy copy() {
    ContentsCopy copy = new ContentsCopy(this, List.copyOf(byId.values()));
    copies.add(copy);
    return copy;
  }

  void forget(ContentsCopy copy) {
    copies.remove(copy);
  }

  @Override
  public void close() {
    List.copyOf(copies).forEach(ContentsCopy::close);
    byId.values().forEach(this::closeTable);
  }

  private static Encoder writeNumbers(StoredObject object, Encoder out) {
    return out.putByte(NUMBERS).putLong(object.id).putLong(object.first).putLong(object.end);
  }

  private StoredObject existing(long id) {
    return requireNonNull(byId.get(id), "a record names an object that does not exist");
  }

  private void closeTable(StoredObject object) {
    if (object.table != null) {
      object.table.close();
      object.table = null;
    }
    count(object, -object.entries, -object.bytes);
  }

  private void count(StoredObject object, long entries, long entryBytes) {
    object.entries += entries;
    object.bytes += entryBytes;
    bytes += entryBytes;
  }

  private void record(Consumer<Encoder> writer) {
    changes++;
    // Backwards, because a copy that overflows removes itself.
    for (int at = copies.size() - 1; at >= 0; at--) {
      copies.get(at).add(writer);
    }
  }
}
