package io.jshmem.cdi.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.Heap;
import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricDoubles;
import io.jshmem.SymmetricFloats;
import io.jshmem.SymmetricInts;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.SymmetricShorts;
import io.jshmem.cdi.Symmetric;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;

/** An array or a lock that an injection point asks for. */
record NamedObject(Type type, Symmetric qualifier) implements Injectable {
  private interface Finder {
    Object find(Heap heap, String name, long length);
  }

  private static final Map<Type, Finder> FINDERS =
      Map.of(
          SymmetricBytes.class, Heap::bytes,
          SymmetricShorts.class, Heap::shorts,
          SymmetricInts.class, Heap::ints,
          SymmetricLongs.class, Heap::longs,
          SymmetricFloats.class, Heap::floats,
          SymmetricDoubles.class, Heap::doubles,
          SymmetricLock.class, (heap, name, _) -> heap.lock(name));

  @Override
  public String name() {
    return qualifier.value();
  }

  @Override
  public Optional<String> fault() {
    if (!FINDERS.containsKey(type)) {
      return Optional.of(
          "has the type "
              + type.getTypeName()
              + ", but @Symmetric injects only a SymmetricLock or an array such as SymmetricLongs");
    }
    if (isLock() ? qualifier.length() != 1 : qualifier.length() < 0) {
      return Optional.of(
          "has the length "
              + qualifier.length()
              + (isLock() ? ", but a lock has none" : ", which is negative"));
    }
    return Optional.empty();
  }

  @Override
  public Object findIn(Shmem shmem) {
    return requireNonNull(FINDERS.get(type)).find(shmem.heap(), name(), qualifier.length());
  }

  @Override
  public String toString() {
    return type.getTypeName() + (isLock() ? "" : " of length " + qualifier.length());
  }

  private boolean isLock() {
    return type.equals(SymmetricLock.class);
  }
}
