package io.jshmem.consensus.raft;

/**
 * An entry of the job's log.
 *
 * @param endsGroup whether the next entry comes from a new {@link RaftGroup}
 * @param forks whether it is the first entry after a majority of the voters was lost. Those voters
 *     may have committed another entry at this index
 */
@SuppressWarnings("ArrayRecordComponent")
record RaftEntry(byte[] command, boolean endsGroup, boolean forks) {
  /** Roughly what an entry takes beside its command, so that empty ones count against limits. */
  private static final int OVERHEAD = 64;

  static RaftEntry of(byte[] command, int flags) {
    return new RaftEntry(command, (flags & 1) != 0, (flags & 2) != 0);
  }

  static int weight(byte[] command) {
    return command.length + OVERHEAD;
  }

  int flags() {
    return (endsGroup ? 1 : 0) | (forks ? 2 : 0);
  }
}
