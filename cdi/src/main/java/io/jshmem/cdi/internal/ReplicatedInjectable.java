package io.jshmem.cdi.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.Replicated;
import io.jshmem.ReplicatedMap;
import io.jshmem.Shmem;
import io.jshmem.cdi.ReplicatedObject;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;

/** A counter, a map or a queue that an injection point asks for. */
record ReplicatedInjectable(Type type, ReplicatedObject qualifier) implements Injectable {
  private static final Map<Type, Codec<?>> CODECS =
      Map.of(String.class, Codec.STRING, Long.class, Codec.LONG, byte[].class, Codec.BYTES);

  @Override
  public String name() {
    return qualifier.value();
  }

  @Override
  public Optional<String> fault() {
    if (!type.equals(Counter.class) && !is(ReplicatedMap.class) && !is(BlockingQueue.class)) {
      return Optional.of(
          "has the type "
              + type.getTypeName()
              + ", but @ReplicatedObject injects only a Counter, a ReplicatedMap<K, V> or a BlockingQueue<T>");
    }
    if (!CODECS.keySet().containsAll(arguments())) {
      return Optional.of(
          "has the type "
              + type.getTypeName()
              + ", but only String, Long and byte[] have a built-in codec; inject Replicated, and give it your own");
    }
    if (is(BlockingQueue.class)
        ? qualifier.capacity() < 1
        : qualifier.capacity() != Integer.MAX_VALUE) {
      return Optional.of(
          "has the capacity "
              + qualifier.capacity()
              + (is(BlockingQueue.class)
                  ? ", which is not positive"
                  : ", but only a queue has one"));
    }
    return Optional.empty();
  }

  @Override
  public Object findIn(Shmem shmem) {
    Replicated objects = shmem.replicated();
    if (is(ReplicatedMap.class)) {
      return objects.map(name(), codec(0), codec(1));
    }
    return is(BlockingQueue.class)
        ? objects.queue(name(), codec(0), qualifier.capacity())
        : objects.counter(name());
  }

  @Override
  public String toString() {
    return type.getTypeName()
        + (is(BlockingQueue.class) ? " of capacity " + qualifier.capacity() : "");
  }

  private boolean is(Class<?> kind) {
    return type instanceof ParameterizedType generic && generic.getRawType().equals(kind);
  }

  private List<Type> arguments() {
    return type instanceof ParameterizedType generic
        ? List.of(generic.getActualTypeArguments())
        : List.of();
  }

  private Codec<?> codec(int argument) {
    return requireNonNull(CODECS.get(arguments().get(argument)));
  }
}
