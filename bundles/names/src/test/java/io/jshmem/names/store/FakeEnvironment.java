package io.jshmem.names.store;

import java.io.Closeable;
import java.nio.file.Path;
import java.util.Optional;

/** A host that never starts again, and on which no other job runs. */
final class FakeEnvironment implements StoreEnvironment {
  static final long NAMED_BYTES = 64 << 10;

  @Override
  public long namedBytes() {
    return NAMED_BYTES;
  }

  @Override
  public long boot() {
    return 1;
  }

  @Override
  public Optional<Closeable> tryLock(Path file) {
    return Optional.of(() -> {});
  }
}
