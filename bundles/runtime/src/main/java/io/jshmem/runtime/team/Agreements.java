package io.jshmem.runtime.team;

import io.jshmem.control.Command;
import io.jshmem.control.Decision;
import java.util.List;
import java.util.function.Supplier;

/** Lets some PEs agree although any of them may fail meanwhile. Thread-safe; the calls block. */
public interface Agreements {
  /** Returns whether all members of a team have come. */
  boolean ofAll(Supplier<Command.Vote> vote, Object team);

  /**
   * Returns the votes of all PEs that have neither failed nor left, in their order. The value is
   * asked for only if a vote is cast. For one thread at a time.
   */
  List<Decision.Ballot> ofTheLiving(Supplier<String> value);

  /** Returns those of a job that any death aborts, in which a collective is agreement enough. */
  default Agreements withoutFailures() {
    return new Agreements() {
      @Override
      public boolean ofAll(Supplier<Command.Vote> vote, Object team) {
        return true;
      }

      @Override
      public List<Decision.Ballot> ofTheLiving(Supplier<String> value) {
        return Agreements.this.ofTheLiving(value);
      }
    };
  }
}
