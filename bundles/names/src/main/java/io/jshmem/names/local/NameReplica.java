package io.jshmem.names.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.runtime.config.Spelling;
import io.jshmem.runtime.heap.NamedHandle;
import io.jshmem.spi.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** This PE's copy of the names, as its program sees them, and their handles. Thread-safe. */
final class NameReplica implements AutoCloseable {
  private final Supplier<Table> opener;

  /**
   * A separate lock for opening the directory, which takes about a second and must not delay
   * changes.
   */
  private final Object opening = new Object();

  private final Map<Long, NamedHandle> handles = new HashMap<>();

  /** The serials of the objects that are about to be removed. */
  private final Set<Long> hidden = new HashSet<>();

  /** Holds the entries until this PE's first use of a name opens the directory. */
  private Map<String, Entry> unopened = new HashMap<>();

  private volatile @Nullable Table directory;
  private long version;
  private long size;
  private boolean closed;

  NameReplica(Supplier<Table> opener) {
    this.opener = opener;
  }

  /** Sets the entries that a PE has recovered when it joins, before its program runs. */
  synchronized void restore(List<Entry> entries, long newVersion) {
    entries.forEach(entry -> unopened.put(entry.name(), entry));
    version = newVersion;
    size = entries.size();
  }

  synchronized long version() {
    return version;
  }

  synchronized long size() {
    return size;
  }

  /** Returns this PE's one handle of an object, or nothing if that is absent or being removed. */
  Optional<NamedHandle> handle(Entry wanted, Function<Entry, NamedHandle> factory) {
    Table opened = open();
    synchronized (this) {
      requireOpen();
      return Optional.ofNullable(opened.get(wanted.name().getBytes(UTF_8)))
          .map(fields -> Entry.of(wanted.name(), fields))
          .filter(entry -> !hidden.contains(entry.serial()))
          .map(entry -> requireSameShape(entry, wanted))
          .map(entry -> handles.computeIfAbsent(entry.serial(), _ -> factory.apply(entry)));
    }
  }

  /** Returns all entries, the oldest first. */
  synchronized List<Entry> entries() {
    requireOpen();
    List<Entry> entries = new ArrayList<>(unopened.values());
    Optional.ofNullable(directory)
        .ifPresent(
            opened ->
                opened.forEach(
                    (name, fields) -> entries.add(Entry.of(new String(name, UTF_8), fields))));
    entries.sort(Comparator.comparingLong(Entry::serial));
    return entries;
  }

  /** Hides an object until {@link #unhide}, and returns its handle if this PE has one. */
  synchronized Optional<NamedHandle> hide(Entry entry) {
    hidden.add(entry.serial());
    return Optional.ofNullable(handles.get(entry.serial()));
  }

  synchronized void unhide(Entry entry) {
    hidden.remove(entry.serial());
  }

  synchronized void apply(Changes.Change change) {
    requireOpen();
    Entry entry = change.entry();
    Table opened = directory;
    if (change.isRemoval()) {
      if (opened == null) {
        unopened.remove(entry.name());
      } else {
        opened.remove(entry.name().getBytes(UTF_8));
      }
      handles.remove(entry.serial());
      size--;
    } else {
      if (opened == null) {
        unopened.put(entry.name(), entry);
      } else {
        opened.put(entry.name().getBytes(UTF_8), entry.fields());
      }
      size++;
    }
    version = change.version();
  }

  @Override
  public void close() {
    synchronized (opening) {
      synchronized (this) {
        if (!closed) {
          Optional.ofNullable(directory).ifPresent(Table::close);
        }
        closed = true;
      }
    }
  }

  /** Opens the directory on first use. If that throws, the next use tries again. */
  private Table open() {
    synchronized (opening) {
      Table present = directory;
      if (present != null) {
        return present;
      }
      requireOpen();
      Table opened = opener.get();
      synchronized (this) {
        unopened.forEach((name, entry) -> opened.put(name.getBytes(UTF_8), entry.fields()));
        unopened = new HashMap<>();
        directory = opened;
      }
      return opened;
    }
  }

  private synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("this Shmem is closed");
    }
  }

  private static Entry requireSameShape(Entry entry, Entry wanted) {
    if (entry.type() != wanted.type() || entry.length() != wanted.length()) {
      throw new IllegalArgumentException(
          "the name "
              + Spelling.quote(entry.name())
              + " stands for "
              + ObjectTitles.shape(entry)
              + ", not for "
              + ObjectTitles.shape(wanted)
              + "; ask for the same everywhere, or remove it first");
    }
    return entry;
  }
}
