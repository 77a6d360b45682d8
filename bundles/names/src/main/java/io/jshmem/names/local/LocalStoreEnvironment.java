package io.jshmem.names.local;

import io.jshmem.names.store.StoreEnvironment;
import io.jshmem.runtime.memory.Linux;
import io.jshmem.runtime.memory.Regions;
import io.jshmem.spi.Job;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Gives a store this host's file locks and boot id, and the job's sizes. */
public record LocalStoreEnvironment(Job job) implements StoreEnvironment {
  @Override
  public long namedBytes() {
    return Regions.layoutFor(job).namedBytes();
  }

  @Override
  public long boot() throws IOException {
    return Linux.boot();
  }

  @Override
  public Optional<Closeable> tryLock(Path file) throws IOException {
    return FileLocks.tryLock(file);
  }
}
