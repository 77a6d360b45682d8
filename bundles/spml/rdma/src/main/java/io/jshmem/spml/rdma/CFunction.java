package io.jshmem.spml.rdma;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The signature of a C function, and a handle that calls it. The handle takes the function's
 * address first, so it does not depend on the library that is loaded. The JIT treats a record's
 * fields as constants, so a call through a static instance is a direct one.
 */
@SuppressWarnings("restricted")
record CFunction(String name, int index, FunctionDescriptor descriptor, MethodHandle handle) {
  /**
   * A pointer, passed as a long. As a {@link MemorySegment}, each argument from a shared arena
   * would cost two atomic updates, and each result an allocation.
   */
  static final ValueLayout POINTER = JAVA_LONG.withName("pointer");

  /** An {@code int}, an {@code unsigned} or an enum. */
  static final ValueLayout INT = JAVA_INT;

  static final ValueLayout SIZE = JAVA_LONG;
  static final ValueLayout UINT64 = JAVA_LONG;

  /** The functions that are used of one library. */
  static final class Table {
    private final List<String> names = new ArrayList<>();

    /** Declares a function, whose result is null if it returns {@code void}. */
    CFunction add(String name, @Nullable MemoryLayout result, MemoryLayout... parameters) {
      FunctionDescriptor descriptor =
          result == null
              ? FunctionDescriptor.ofVoid(parameters)
              : FunctionDescriptor.of(result, parameters);
      names.add(name);
      return new CFunction(
          name, names.size() - 1, descriptor, Linker.nativeLinker().downcallHandle(descriptor));
    }

    /** Returns each function's address at its index, or throws if the library lacks one. */
    MemorySegment[] findIn(SymbolLookup library) {
      MemorySegment[] addresses = new MemorySegment[names.size()];
      for (int index = 0; index < addresses.length; index++) {
        addresses[index] = library.findOrThrow(names.get(index));
      }
      return addresses;
    }
  }

  /** Returns what a handle has thrown, to be thrown again. A downcall throws nothing checked. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException exception
        ? exception
        : new IllegalStateException(thrown);
  }

  /** Returns a view of memory that C owns. */
  static MemorySegment view(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }
}
