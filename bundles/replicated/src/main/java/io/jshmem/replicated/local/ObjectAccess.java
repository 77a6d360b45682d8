package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.HeapExhaustedException;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.LogReplies;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectCommandCodec;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.runtime.config.Parameters;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.util.Sizes;
import io.jshmem.spi.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gets the program's commands and reads through the log. Thread-safe. */
final class ObjectAccess {
  static final int LONGEST_KEY = 64 << 10;
  static final int LONGEST_VALUE = 1 << 20;

  /** The most bytes that all objects together may take. */
  final long limit;

  private final LocalPe pe;
  private final JobLog log;
  private final ObjectTable table;
  private final @Nullable Durability durability;

  ObjectAccess(LocalPe pe, JobLog log, ObjectTable table, @Nullable Durability durability) {
    this.pe = pe;
    this.log = log;
    this.table = table;
    this.durability = durability;
    this.limit = pe.job().get(Parameters.REPLICATED_SIZE);
  }

  /** Returns the bytes of a key, value or element. */
  static <T> byte[] encode(Codec<T> codec, T value, int longest, String what) {
    byte[] bytes = codec.encode(requireNonNull(value, what));
    if (bytes.length > longest) {
      throw new IllegalArgumentException(
          what
              + " may have "
              + Sizes.format(longest)
              + ", and this one has "
              + Sizes.format(bytes.length));
    }
    return bytes;
  }

  /** Returns the reply, once the change is as safe as the job can make it. */
  ObjectReply update(ObjectCommand command) {
    pe.requireOpen();
    log.requireMajority();
    byte[] bytes = ObjectCommandCodec.encode(command);
    if (durability != null) {
      durability.requireRoom(bytes.length);
    }
    ObjectReply reply = ObjectReply.decode(await(log.update(bytes)));
    if (durability != null) {
      durability.await(reply.isDone());
    }
    return reply;
  }

  /** Reads a state that has every change whose call has returned on any PE. */
  <T extends @Nullable Object> T read(Function<ObjectTable, T> reader) {
    pe.requireOpen();
    log.requireMajority();
    var _ = await(log.readBarrier());
    T result = readHere(reader);
    if (durability != null) {
      durability.await(false);
    }
    return result;
  }

  /** Reads this PE's copy as it is. */
  <T extends @Nullable Object> T readHere(Function<ObjectTable, T> reader) {
    return log.exclusively(() -> reader.apply(table));
  }

  HeapExhaustedException noRoom() {
    return new HeapExhaustedException(
        "nothing was changed: the replicated objects take "
            + Sizes.format(readHere(ObjectTable::bytes))
            + ", and have no room for this; remove some entries, or raise replicated.size from "
            + Sizes.format(limit));
  }

  private <T> T await(CompletableFuture<T> reply) {
    return reply.isDone() || (log.usesNetwork() && LogReplies.sleepFor(reply))
        ? LogReplies.join(reply)
        : LogReplies.await(pe.waits(), reply, "the job's log", Deadline.NEVER, pe::requireOpen)
            .orElseThrow();
  }
}
