package io.jshmem.control.failure;

import io.jshmem.control.Member;
import java.util.List;

/** Publishes what a PE that starts needs to find the running job. Thread-safe. */
public interface NoticePublisher {
  /** Called once this PE is a member. */
  void open();

  /**
   * Called in each tick.
   *
   * @param suspectsLoss whether this PE has no majority, so that the log may not show a failure
   */
  void update(List<Member> members, boolean suspectsLoss);

  /** Called when this PE is out of the job. */
  void close();
}
