package io.jshmem.spi;

import java.lang.foreign.MemorySegment;

/**
 * The way to one PE's memory: a mapping, which the runtime uses itself, or an {@link Endpoint}.
 * Either is thread-safe and never collective, and only an endpoint blocks.
 */
public sealed interface Route permits Route.Mapped, Endpoint {
  /**
   * A route that is just the PE's region, as {@link Region#mapping} returned it. Immutable, so
   * thread-safe; nothing here blocks or is collective.
   */
  record Mapped(MemorySegment memory) implements Route {}
}
