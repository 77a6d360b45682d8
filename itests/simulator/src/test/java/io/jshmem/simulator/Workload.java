package io.jshmem.simulator;

import io.jshmem.NoMajorityException;
import io.jshmem.PeerFailedException;
import java.util.List;

/** One kind of thing that the PEs' programs do, with the checks of what they are told. */
interface Workload {
  /** Has a node's program do it once, with choices of chance. */
  void perform(Node node);

  /** Does it so that it must succeed in a healthy job, and says when it has. */
  void probe(Node node, Runnable success);

  /** Returns what a program that still runs is waiting for, and should not be in the end. */
  List<String> unanswered();

  /** Returns whether a member has done what goes on after the calls have returned. */
  default boolean hasFinishedBackgroundWork(Node member) {
    return true;
  }

  /** Checks the state in which the job has come to rest. */
  default void checkAtRest(List<Node> members) {}

  /** Checks that a request has failed in one of the ways that the API names. */
  static void expectRefusal(World world, Throwable failure) {
    if (failure instanceof NoMajorityException) {
      world.reach(Situation.REQUEST_WITHOUT_MAJORITY);
    } else if (!(failure instanceof PeerFailedException)) {
      throw new AssertionError(failure);
    }
  }
}
