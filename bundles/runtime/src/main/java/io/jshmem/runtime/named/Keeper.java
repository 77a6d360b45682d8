package io.jshmem.runtime.named;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Store;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * This PE's part in a change of the directory: it does each step that the registrar asks for. Doing
 * one twice does no harm. For the control thread.
 */
final class Keeper {
  private final LocalPe pe;
  private final Replica replica;
  private final Space space;
  private final long lockBytes;
  private final @Nullable Store store;
  private @Nullable Handle retired;

  Keeper(LocalPe pe, Replica replica, Space space, long lockBytes, @Nullable Store store) {
    this.pe = pe;
    this.replica = replica;
    this.space = space;
    this.lockBytes = lockBytes;
    this.store = store;
  }

  /** Does all of a change that can fail, in a way that can be undone. */
  void prepare(Change change) {
    Entry entry = change.entry();
    switch (change.verb()) {
      case CREATE -> {
        replica.directory();
        if (!space.zero(space.start() + entry.offset(), change.cleanBytes())) {
          throw space.folderFull(pe.job().pe(), entry.bytes(lockBytes), entry.toString());
        }
      }
      case REMOVE -> retire(entry);
      default -> force();
    }
  }

  /**
   * Stores a change. No PE shows it to its program before all have, so a kill loses nothing seen.
   */
  void record(Change change) {
    requireNonNull(store)
        .record(change.entry(), change.verb() == Change.Verb.REMOVE, change.version());
  }

  void commit(Change change) {
    if (change.altersNames() && change.version() > replica.version()) {
      long offset = space.start() + change.entry().offset();
      long bytes = change.entry().bytes(lockBytes);
      replica.apply(change);
      if (change.verb() == Change.Verb.CREATE) {
        space.claim(offset, bytes);
      } else {
        settle(true);
        space.discard(offset, bytes);
        space.free(offset, bytes);
        compact();
      }
    }
  }

  void undo(Change change) {
    settle(false);
    space.discard(space.start() + change.entry().offset(), change.cleanBytes());
  }

  private void retire(Entry entry) {
    replica.directory();
    Handle handle = replica.hide(entry).orElse(null);
    if (handle != null && retired == null) {
      if (!handle.retire()) {
        throw new IllegalStateException(
            "cannot remove "
                + entry
                + ": "
                + (entry.isLock()
                    ? "a thread holds it or waits for it"
                    : "I/O still uses its segment")
                + " on PE "
                + pe.job().pe());
      }
      retired = handle;
      // Or a put that is still on its way would land in the next object.
      pe.routes().quiet();
    }
  }

  private void settle(boolean removed) {
    if (retired != null) {
      retired.settle(removed);
      retired = null;
    }
    replica.show();
  }

  private void force() {
    Store files = requireNonNull(store);
    try {
      if (files.isBehind()) {
        files.rewrite(replica.entries(), replica.version());
      }
      files.force();
    } catch (IOException e) {
      throw new ShmemException(
          "PE " + pe.job().pe() + " cannot force its store to the disk: " + e, e);
    }
  }

  private void compact() {
    try {
      if (store != null && store.isWasteful(replica.size())) {
        store.rewrite(replica.entries(), replica.version());
      }
    } catch (IOException e) {
      pe.job()
          .log(
              System.Logger.Level.ERROR,
              "cannot store changes of names until the next force: " + e);
    }
  }
}
