package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.Counter;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.StoredObject;
import java.util.OptionalLong;

/** A counter in the job's log. */
record LogCounter(ObjectHandle handle) implements Counter {
  @Override
  public long get() {
    return handle.read(StoredObject::value);
  }

  @Override
  public void set(long value) {
    handle.update(new ObjectCommand.Assign(handle.id(), OptionalLong.empty(), value));
  }

  @Override
  public long addAndGet(long delta) {
    return Codec.LONG.decode(
        requireNonNull(handle.update(new ObjectCommand.Add(handle.id(), delta)).value()));
  }

  @Override
  public boolean compareAndSet(long expected, long value) {
    return handle
        .update(new ObjectCommand.Assign(handle.id(), OptionalLong.of(expected), value))
        .isDone();
  }

  @Override
  public String toString() {
    return handle.title();
  }
}
