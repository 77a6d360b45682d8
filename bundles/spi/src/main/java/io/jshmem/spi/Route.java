package io.jshmem.spi;

import java.lang.foreign.MemorySegment;

/**
 * The way to one PE's memory: a mapping, which the runtime accesses itself, or an {@link Endpoint}.
 */
public sealed interface Route permits Route.Mapped, Endpoint {
  /** A route that is just the PE's region, as {@link Region#mapping} returned it. */
  record Mapped(MemorySegment memory) implements Route {}
}
