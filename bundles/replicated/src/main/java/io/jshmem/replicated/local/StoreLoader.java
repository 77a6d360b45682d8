package io.jshmem.replicated.local;

import static java.util.Objects.requireNonNull;

import io.jshmem.Codec;
import io.jshmem.StartupException;
import io.jshmem.control.driver.JobLog;
import io.jshmem.control.driver.LogReplies;
import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectCommandCodec;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.Stamp;
import io.jshmem.replicated.StoreAgreement;
import io.jshmem.replicated.store.FoundFile;
import io.jshmem.replicated.store.ObjectFolder;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.support.Backoff;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Takes a PE that starts through the {@link StoreAgreement}. It offers its files, and if they are
 * the latest of a job that starts, it sends their records through the log.
 */
final class StoreLoader {
  private static final long POLL_NANOS = 2_000_000;

  private final LocalPe pe;
  private final JobLog log;
  private final ObjectTable table;
  private final ObjectFolder folder;
  private Optional<FoundFile> found = Optional.empty();
  private @Nullable CompletableFuture<byte[]> offer;

  StoreLoader(LocalPe pe, JobLog log, ObjectTable table, ObjectFolder folder) {
    this.pe = pe;
    this.log = log;
    this.table = table;
    this.folder = folder;
  }

  static StartupException refusal(Path folder, @Nullable String cause) {
    return new StartupException("cannot use the store " + folder + ": " + cause);
  }

  /** Checks the files, before the log runs or while it does. */
  void inspect() {
    try {
      found = folder.findLatest(log.exclusively(table.stores()::isLoaded));
    } catch (IOException e) {
      throw refusal(folder.path(), e.getMessage());
    }
  }

  /** Does not wait. */
  void offer() {
    Stamp fresh =
        new Stamp(
            ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
            System.currentTimeMillis(),
            0,
            0,
            0);
    try {
      offer =
          send(
              new ObjectCommand.Offer(
                  folder.identity(), found.map(FoundFile::stamp).orElse(Stamp.NONE), fresh));
    } catch (IOException e) {
      throw refusal(folder.path(), e.toString());
    }
  }

  /** Waits until the objects may be used. The check throws if that should no longer be awaited. */
  void load(Runnable check) {
    byte[] refusal = ObjectReply.decode(await(requireNonNull(offer), check)).value();
    if (refusal != null) {
      throw refusal(folder.path(), Codec.STRING.decode(refusal));
    }
    StoreAgreement stores = table.stores();
    while (!log.exclusively(stores::isLoaded)) {
      String failure = log.exclusively(stores::failure);
      if (!failure.isEmpty()) {
        throw refusal(folder.path(), failure);
      } else if (log.exclusively(stores::loader) == pe.job().pe()) {
        var _ = await(send(new ObjectCommand.Loaded(sendRecords(check))), check);
      } else {
        check.run();
        Backoff.park(POLL_NANOS);
      }
    }
  }

  /** Returns the cause if it fails. */
  private String sendRecords(Runnable check) {
    FoundFile file = found.orElseThrow();
    try {
      file.read(records -> await(send(new ObjectCommand.Load(records)), check));
      return "";
    } catch (IOException e) {
      return "PE " + pe.job().pe() + " cannot read " + file.path() + ": " + e.getMessage();
    }
  }

  private CompletableFuture<byte[]> send(ObjectCommand command) {
    return log.update(ObjectCommandCodec.encode(command));
  }

  private byte[] await(CompletableFuture<byte[]> reply, Runnable check) {
    return LogReplies.await(
            pe.waits(), reply, "the replicated objects in the store", Deadline.NEVER, check)
        .orElseThrow();
  }
}
