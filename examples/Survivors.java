import io.jshmem.Compare;
import io.jshmem.Reduction;
import io.jshmem.Shmem;
import io.jshmem.SymmetricLock;
import io.jshmem.SymmetricLongs;
import io.jshmem.Team;

/** The last PE dies with a lock, and the others go on. Needs job.on-failure=continue. */
@SuppressWarnings("LockNotBeforeTry") // One is never unlocked.
void main() {
  try (Shmem shmem = Shmem.init()) {
    SymmetricLock lock = shmem.heap().lock("ledger");
    SymmetricLongs isTaken = shmem.heap().longs("is taken", 1);
    if (shmem.myPe() == shmem.nPes() - 1) {
      lock.lock();
      for (int pe = 0; pe < shmem.nPes(); pe++) {
        isTaken.at(pe).swap(0, 1);
      }
      Runtime.getRuntime().halt(9);
    }
    isTaken.local().waitUntil(0, Compare.EQ, 1);
    lock.lock();
    long orphans = lock.lastHolderDied() ? 1 : 0;
    lock.unlock();

    Team living = shmem.membership().livingTeam();
    long told = living.reduce(Reduction.SUM, orphans);
    if (living.myPe() == 0) {
      IO.println(living.size() + " PEs go on; " + told + " found the lock's holder dead");
    }
  }
}
