package io.jshmem.consensus.raft;

import io.microraft.RaftEndpoint;

/** A voter, as MicroRaft knows it. */
record Voter(String address) implements RaftEndpoint {
  @Override
  public Object getId() {
    return address;
  }
}
