package io.jshmem.benchmarks;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import io.jshmem.Shmem;

/**
 * An entry of Hazelcast's map and that map's lock. There are no backups, as a named array has none.
 */
final class SharedInHazelcast implements Shared {
  private final HazelcastInstance member;
  private final IMap<String, Long> map;

  /** Collective. */
  SharedInHazelcast(Shmem shmem) {
    member = HazelcastMembers.start(shmem, 0);
    map = member.getMap(HazelcastMembers.COUNTERS);
  }

  @Override
  public long count() {
    return map.executeOnKey("counter", HazelcastMembers.INCREMENT);
  }

  @Override
  public void lockAndUnlock() {
    map.lock("lock");
    map.unlock("lock");
  }

  @Override
  public void close() {
    member.getLifecycleService().terminate();
  }
}
