package io.jshmem.names.local;

import io.jshmem.ShmemException;
import io.jshmem.names.AbsentPes;
import io.jshmem.names.Changes;
import io.jshmem.names.Entry;
import io.jshmem.names.store.IoAction;
import io.jshmem.names.store.Store;
import io.jshmem.spi.Job;
import java.io.IOException;

/**
 * Writes to the store of a running job, and names the failed step in its errors. For one thread at
 * a time.
 */
record StoreWriter(Job job, Store store, StoreClock clock) {

  void tryRecord(Entry entry) {
    attempt("record a change of " + ObjectTitles.of(entry), () -> store.tryRecord(entry));
  }

  void record(Changes.Change change, AbsentPes absences) {
    attempt(
        "record a change of " + ObjectTitles.of(change.entry()),
        () -> store.record(change, absences));
  }

  /**
   * Ends a batch of changes that the replica has applied, and compacts the journal if that is due.
   */
  void advanceTo(long version, NameReplica replica) {
    attempt("record the version of the names", () -> store.advanceTo(version));
    try {
      if (store.isWasteful(replica.size())) {
        store.compact(replica.entries());
      }
    } catch (IOException e) {
      job.log(System.Logger.Level.DEBUG, "the journal stays as long as it is: " + e);
    }
  }

  void recordReset(Entry array) {
    attempt("record the reset of " + ObjectTitles.of(array), () -> store.recordReset(array));
  }

  void forceJournal() {
    attempt("force its journal to the disk", store::forceJournal);
  }

  void force() {
    attempt(
        "force its files to the disk",
        () -> {
          store.force();
          clock.advance(true);
        });
  }

  void recordPeerClocks() {
    attempt("note the other PEs' clocks", clock::recordPeerClocks);
  }

  private void attempt(String what, IoAction write) {
    try {
      write.run();
    } catch (IOException e) {
      throw new ShmemException(
          "PE "
              + job.pe()
              + " cannot "
              + what
              + " in "
              + store.data().path().getParent()
              + ": "
              + e.getMessage(),
          e);
    }
  }
}
