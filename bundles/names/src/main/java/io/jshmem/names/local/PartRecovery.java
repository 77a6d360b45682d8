package io.jshmem.names.local;

import io.jshmem.names.Entry;
import io.jshmem.names.RecoveryPlan;
import io.jshmem.names.store.Store;
import io.jshmem.runtime.memory.OrphanedHeaps;
import io.jshmem.runtime.memory.RegionLayout;
import io.jshmem.runtime.route.Routes;
import io.jshmem.spi.Job;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills a PE's replica and its named part when it joins, as a {@link RecoveryPlan} has decided. */
record PartRecovery(
    Job job,
    Routes routes,
    @Nullable Store store,
    NamedSpace space,
    OrphanedHeaps orphans,
    long lockBytes,
    NameReplica replica) {

  /** Carries out a plan. If the journal is behind the given version, it is rewritten. */
  void recover(RecoveryPlan plan, long version, boolean isBehind) throws IOException {
    RecoveryPlan.JobView view = plan.view();
    if (view.unplaced().isPresent()) {
      Entry entry = view.unplaced().get();
      long used = view.entries().stream().mapToLong(any -> any.footprint(lockBytes)).sum();
      throw ObjectTitles.noRoom(entry, lockBytes, space.size() - used, space.size());
    }
    for (Entry entry : view.entries()) {
      if (store != null && plan.keeps(entry)) {
        space.keep(entry.offset(), entry.bytes(0), ObjectTitles.of(entry));
      } else {
        space.zero(
            List.of(job.pe()), entry.offset(), entry.bytes(lockBytes), ObjectTitles.of(entry));
        if (store == null && plan.holds(entry)) {
          copyFromPreviousHeap(entry);
        }
      }
    }
    orphans.release(job.pe());
    if (store != null && isBehind) {
      // The journal must not name an array before its zeros are on the disk.
      store.data().force();
      store.rewrite(view.entries(), plan.lost(), view.absences(), version);
    }
    replica.restore(view.entries(), version);
    warnOfLosses(plan);
  }

  private void warnOfLosses(RecoveryPlan plan) {
    long lost = plan.view().entries().stream().filter(plan::hasLost).count();
    if (lost > 0) {
      job.log(
          System.Logger.Level.WARNING,
          "has lost its part of "
              + (lost == 1 ? "1 named array" : lost + " named arrays")
              + (plan.lost().isEmpty()
                  ? ", and starts from zero"
                  : "; a lost part throws until the program calls heap().resetLost(name)"));
    }
  }

  private void copyFromPreviousHeap(Entry array) throws IOException {
    byte[] page = new byte[(int) Math.min(RegionLayout.PAGE, array.bytes(0))];
    long start = space.start() + array.offset();
    for (long done = 0; done < array.bytes(0); done += page.length) {
      int bytes = (int) Math.min(page.length, array.bytes(0) - done);
      orphans.read(job.pe(), start + done, page, bytes);
      routes.to(job.pe()).put(start + done, MemorySegment.ofArray(page), 0, bytes);
    }
  }
}
