package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import java.util.AbstractCollection;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Spliterator;
import java.util.function.Predicate;

/** The keys, values and entries of a {@link LogMap}. Changing them changes the map. */
final class MapViews {
  private MapViews() {}

  abstract static class MapSet<K, V, T> extends AbstractSet<T> {
    final LogMap<K, V> map;

    MapSet(LogMap<K, V> map) {
      this.map = map;
    }

    @Override
    public int size() {
      return map.size();
    }

    @Override
    public void clear() {
      map.clear();
    }

    @Override
    public Spliterator<T> spliterator() {
      return StepIterator.spliterator(iterator(), Spliterator.DISTINCT);
    }
  }

  static final class Keys<K, V> extends MapSet<K, V, K> {
    Keys(LogMap<K, V> map) {
      super(map);
    }

    @Override
    public Iterator<K> iterator() {
      return map.iterator((key, _) -> key);
    }

    @Override
    public boolean contains(Object key) {
      return map.containsKey(key);
    }

    @Override
    public boolean remove(Object key) {
      return map.remove(key) != null;
    }
  }

  static final class Entries<K, V> extends MapSet<K, V, Map.Entry<K, V>> {
    Entries(LogMap<K, V> map) {
      super(map);
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() {
      return map.iterator(
          (key, value) ->
              new AbstractMap.SimpleEntry<>(key, value) {
                @Override
                public V setValue(V next) {
                  map.replace(key, next);
                  return super.setValue(next);
                }
              });
    }

    @Override
    public boolean contains(Object other) {
      return other instanceof Map.Entry<?, ?> entry
          && isWhole(entry)
          && map.containsEntry(entry.getKey(), entry.getValue());
    }

    @Override
    public boolean remove(Object other) {
      return other instanceof Map.Entry<?, ?> entry
          && isWhole(entry)
          && map.remove(entry.getKey(), entry.getValue());
    }

    /** As in {@code ConcurrentHashMap}, an entry stays if it has changed since the test. */
    @Override
    public boolean removeIf(Predicate<? super Map.Entry<K, V>> test) {
      requireNonNull(test);
      boolean hasRemoved = false;
      for (Map.Entry<K, V> entry : this) {
        hasRemoved |= test.test(entry) && remove(entry);
      }
      return hasRemoved;
    }

    private static boolean isWhole(Map.Entry<?, ?> entry) {
      return entry.getKey() != null && entry.getValue() != null;
    }
  }

  static final class Values<K, V> extends AbstractCollection<V> {
    private final LogMap<K, V> map;

    Values(LogMap<K, V> map) {
      this.map = map;
    }

    @Override
    public Iterator<V> iterator() {
      return map.iterator((_, value) -> value);
    }

    @Override
    public int size() {
      return map.size();
    }

    @Override
    public boolean contains(Object value) {
      return map.containsValue(value);
    }

    @Override
    public boolean remove(Object value) {
      return map.removeValue(value);
    }

    @Override
    public boolean removeIf(Predicate<? super V> test) {
      requireNonNull(test);
      return map.entrySet().removeIf(entry -> test.test(entry.getValue()));
    }

    @Override
    public void clear() {
      map.clear();
    }

    @Override
    public Spliterator<V> spliterator() {
      return StepIterator.spliterator(iterator(), 0);
    }
  }
}
