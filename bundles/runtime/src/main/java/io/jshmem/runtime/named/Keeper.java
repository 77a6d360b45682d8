package io.jshmem.runtime.named;

import static java.util.Objects.requireNonNull;

import io.jshmem.ShmemException;
import io.jshmem.runtime.control.Estate;
import io.jshmem.runtime.memory.Space;
import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.runtime.store.Entry;
import io.jshmem.runtime.store.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * This PE's part in a change of the directory: it does each step that the registrar asks for. Doing
 * one twice does no harm. For the control thread.
 */
final class Keeper implements Estate {
  private static final String SURE = "sure change";
  private static final String VERSION = "version of the names";

  private final LocalPe pe;
  private final Replica replica;
  private final Space space;
  private final long lockBytes;
  private final @Nullable Store store;
  private @Nullable Handle retired;
  private @Nullable Change prepared;

  /** The last change that was recorded or committed here, and so has been prepared everywhere. */
  private @Nullable Change sure;

  Keeper(LocalPe pe, Replica replica, Space space, long lockBytes, @Nullable Store store) {
    this.pe = pe;
    this.replica = replica;
    this.space = space;
    this.lockBytes = lockBytes;
    this.store = store;
  }

  /** Does all of a change that can fail, in a way that can be undone. */
  void prepare(Change change) {
    prepared = change;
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
    sure = change;
    requireNonNull(store)
        .record(change.entry(), change.verb() == Change.Verb.REMOVE, change.version());
  }

  void commit(Change change) {
    prepared = null;
    if (change.altersNames() && change.version() > replica.version()) {
      sure = change;
      long offset = space.start() + change.entry().offset();
      long bytes = change.entry().bytes(lockBytes);
      replica.apply(change);
      if (change.verb() == Change.Verb.CREATE) {
        space.claim(offset, bytes);
      } else {
        release(true);
        space.discard(offset, bytes);
        space.free(offset, bytes);
        if (store != null && store.isWasteful(replica.size())) {
          rewriteJournal();
        }
      }
    }
  }

  void undo(Change change) {
    prepared = null;
    release(false);
    space.discard(space.start() + change.entry().offset(), change.cleanBytes());
  }

  @Override
  public Map<String, String> report() {
    Map<String, String> report =
        new HashMap<>(Cards.nest(SURE, sure == null ? Map.of() : sure.card()));
    report.put(
        VERSION, Long.toString(Math.max(replica.version(), sure == null ? 0 : sure.version())));
    return report;
  }

  @Override
  public void settle(List<Map<String, String>> reports) {
    reports.stream()
        .map(report -> Cards.section(SURE, report))
        .filter(card -> !card.isEmpty())
        .map(Change::of)
        .filter(change -> change.version() > replica.version())
        .findFirst()
        .ifPresent(this::commit);
    Optional.ofNullable(prepared).ifPresent(this::undo);
    // Past any version that the failed may have stored, so that a restart prefers the survivors'
    // journals.
    replica.skipTo(
        reports.stream()
                .mapToLong(report -> Long.parseLong(report.get(VERSION)))
                .max()
                .orElseThrow()
            + pe.job().size()
            + 1);
    rewriteJournal();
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

  private void release(boolean removed) {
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

  private void rewriteJournal() {
    try {
      if (store != null) {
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
