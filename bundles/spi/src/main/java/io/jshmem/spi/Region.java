package io.jshmem.spi;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** The memory that a transport serves. Implemented by the runtime; thread-safe. */
@ProviderType
public interface Region {
  /** Returns the job. */
  Job job();

  /** Returns all of this PE's region. It stays mapped until the transport is closed. */
  MemorySegment memory();

  /** Returns a PE's region, if this process has mapped it and found that PE's token there. */
  Optional<MemorySegment> mapping(int pe);

  /** Wakes this PE if it sleeps: what a peer's {@link Endpoint#wake} asks for. */
  void wake(boolean insist);
}
