package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.ReplicatedMap;
import io.jshmem.replicated.Expiry;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectCommand.Condition;
import io.jshmem.replicated.ObjectReply;
import java.time.Duration;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A map in the job's log. */
final class LogMap<K, V> extends AbstractMap<K, V> implements ReplicatedMap<K, V> {
  private static final byte[] NONE = {};

  private final ObjectHandle handle;
  private final Codec<K> keys;
  private final Codec<V> values;

  LogMap(ObjectHandle handle, Codec<K> keys, Codec<V> values) {
    this.handle = handle;
    this.keys = keys;
    this.values = values;
  }

  @Override
  public @Nullable V get(Object key) {
    return decode(lookUp(soughtKey(key)));
  }

  @Override
  public boolean containsKey(Object key) {
    return lookUp(soughtKey(key)) != null;
  }

  @Override
  public boolean containsValue(Object value) {
    byte[] sought = soughtValue(value);
    return stored().anyMatch(entry -> Expiry.hasValue(entry.getValue(), sought));
  }

  @Override
  public int size() {
    long now = System.currentTimeMillis();
    while (true) {
      long size = handle.read(map -> map.mayHaveExpiredBy(now) ? -1 : map.size());
      if (size >= 0) {
        return (int) Math.min(size, Integer.MAX_VALUE);
      }
      handle.sweeper().sweep(handle.id(), now);
    }
  }

  @Override
  public @Nullable V put(K key, V value) {
    return decode(set(key, Condition.ALWAYS, value, Expiry.NEVER).value());
  }

  @Override
  public @Nullable V put(K key, V value, Duration timeToLive) {
    return decode(set(key, Condition.ALWAYS, value, expiryAfter(timeToLive)).value());
  }

  @Override
  public @Nullable V putIfAbsent(K key, V value) {
    return decode(set(key, Condition.ABSENT, value, Expiry.NEVER).value());
  }

  @Override
  public @Nullable V putIfAbsent(K key, V value, Duration timeToLive) {
    return decode(set(key, Condition.ABSENT, value, expiryAfter(timeToLive)).value());
  }

  @Override
  public @Nullable V replace(K key, V value) {
    return decode(change(encodeKey(key), Condition.PRESENT, NONE, requireNonNull(value)).value());
  }

  @Override
  public boolean replace(K key, V expected, V value) {
    return change(encodeKey(key), Condition.EQUAL, encodeValue(expected), requireNonNull(value))
        .isDone();
  }

  @Override
  public @Nullable V remove(Object key) {
    byte[] sought = soughtKey(key);
    return sought.length > ObjectAccess.LONGEST_KEY
        ? null
        : decode(change(sought, Condition.PRESENT, NONE, null).value());
  }

  @Override
  public boolean remove(Object key, @Nullable Object value) {
    byte[] sought = soughtKey(key);
    byte[] expected = value == null ? null : soughtValue(value);
    return expected != null
        && sought.length <= ObjectAccess.LONGEST_KEY
        && expected.length <= ObjectAccess.LONGEST_VALUE
        && change(sought, Condition.EQUAL, expected, null).isDone();
  }

  @Override
  public void clear() {
    handle.update(new ObjectCommand.Clear(handle.id()));
  }

  /**
   * It compares the bytes that it has read, so it also ends if a codec does not give those again.
   */
  @Override
  public @Nullable V compute(
      K key, BiFunction<? super K, ? super @Nullable V, ? extends @Nullable V> function) {
    requireNonNull(function);
    byte[] encoded = encodeKey(key);
    for (byte[] stored = lookUp(encoded); ; ) {
      V next = function.apply(key, decode(stored));
      if (stored == null && next == null) {
        return null;
      }
      ObjectReply reply =
          stored == null
              ? change(encoded, Condition.ABSENT, NONE, next)
              : change(encoded, Condition.EQUAL, Expiry.valueOf(stored), next);
      if (reply.isDone()) {
        return next;
      }
      stored = reply.value();
    }
  }

  @Override
  public @Nullable V computeIfPresent(
      K key, BiFunction<? super K, ? super V, ? extends @Nullable V> function) {
    requireNonNull(function);
    return compute(key, (_, value) -> value == null ? null : function.apply(key, value));
  }

  @Override
  public @Nullable V merge(
      K key, V value, BiFunction<? super V, ? super V, ? extends @Nullable V> function) {
    requireNonNull(value);
    requireNonNull(function);
    return compute(key, (_, present) -> present == null ? value : function.apply(present, value));
  }

  @Override
  public void replaceAll(BiFunction<? super K, ? super V, ? extends V> function) {
    requireNonNull(function);
    for (K key : keySet()) {
      computeIfPresent(key, (_, value) -> requireNonNull(function.apply(key, value)));
    }
  }

  @Override
  public Set<K> keySet() {
    return new MapViews.Keys<>(this);
  }

  @Override
  public Collection<V> values() {
    return new MapViews.Values<>(this);
  }

  @Override
  public Set<Map.Entry<K, V>> entrySet() {
    return new MapViews.Entries<>(this);
  }

  boolean containsEntry(Object key, Object value) {
    byte[] stored = lookUp(soughtKey(key));
    return stored != null && Expiry.hasValue(stored, soughtValue(value));
  }

  /** Removes one entry that has a value. */
  boolean removeValue(Object value) {
    byte[] sought = soughtValue(value);
    return stored()
        .anyMatch(
            entry ->
                Expiry.hasValue(entry.getValue(), sought)
                    && change(entry.getKey(), Condition.EQUAL, sought, null).isDone());
  }

  /** Returns an iterator over something of each entry. */
  <T> Iterator<T> iterator(BiFunction<K, V, T> view) {
    return new StepIterator<>(
        this::step,
        entry ->
            view.apply(
                keys.decode(entry.getKey().clone()),
                values.decode(Expiry.valueOf(entry.getValue()))),
        entry -> change(entry.getKey(), Condition.PRESENT, NONE, null));
  }

  private Stream<Map.Entry<byte[], byte[]>> stored() {
    return StepIterator.stream(this::step);
  }

  private long step(long cursor, Consumer<Map.Entry<byte[], byte[]>> entries) {
    long now = System.currentTimeMillis();
    return handle.read(
        map ->
            map.scan(
                cursor,
                (key, stored) -> {
                  if (Expiry.of(stored) > now) {
                    entries.accept(Map.entry(key, stored));
                  }
                }));
  }

  /**
   * An entry that has expired by this PE's clock is removed first, so that no other PE sees it
   * later.
   */
  private byte @Nullable [] lookUp(byte[] key) {
    while (true) {
      byte[] stored = handle.read(map -> map.get(key));
      if (stored == null || Expiry.of(stored) == Expiry.NEVER) {
        return stored;
      }
      long now = System.currentTimeMillis();
      if (Expiry.of(stored) > now) {
        return stored;
      }
      handle.update(new ObjectCommand.Expire(handle.id(), List.of(key), now));
    }
  }

  private ObjectReply set(K key, Condition condition, V value, long expiry) {
    return update(
        encodeKey(key), condition, NONE, Expiry.attach(encodeValue(value), expiry), false);
  }

  /** Replaces or removes an entry, whose expiry stays. */
  private ObjectReply change(byte[] key, Condition condition, byte[] expected, @Nullable V value) {
    byte[] stored = value == null ? NONE : Expiry.attach(encodeValue(value), Expiry.NEVER);
    return update(key, condition, expected, stored, true);
  }

  private ObjectReply update(
      byte[] key, Condition condition, byte[] expected, byte[] stored, boolean keepsExpiry) {
    return handle.update(
        new ObjectCommand.Put(
            handle.id(),
            key,
            condition,
            expected,
            stored,
            keepsExpiry,
            System.currentTimeMillis(),
            handle.access().limit));
  }

  private static long expiryAfter(Duration timeToLive) {
    if (!timeToLive.isPositive()) {
      throw new IllegalArgumentException("a time to live must be positive, not " + timeToLive);
    }
    // The clock counts whole milliseconds, and no entry may expire early.
    return System.currentTimeMillis()
        + Math.min(TimeUnit.MILLISECONDS.convert(timeToLive), Expiry.NEVER / 2)
        + 2;
  }

  private @Nullable V decode(byte @Nullable [] stored) {
    return stored == null ? null : values.decode(Expiry.valueOf(stored));
  }

  private byte[] encodeKey(K key) {
    return ObjectAccess.encode(keys, key, ObjectAccess.LONGEST_KEY, "a key");
  }

  private byte[] encodeValue(V value) {
    return ObjectAccess.encode(values, value, ObjectAccess.LONGEST_VALUE, "a value");
  }

  @SuppressWarnings("unchecked") // Map allows the codec's ClassCastException.
  private byte[] soughtKey(Object key) {
    return keys.encode((K) requireNonNull(key));
  }

  @SuppressWarnings("unchecked")
  private byte[] soughtValue(Object value) {
    return values.encode((V) requireNonNull(value));
  }
}
