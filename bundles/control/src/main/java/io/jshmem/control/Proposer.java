package io.jshmem.control;

import io.jshmem.NoMajorityException;
import java.util.concurrent.CompletableFuture;

/** Puts a member's commands into the log, each once and in order. Thread-safe, and never blocks. */
public interface Proposer {
  /** Proposes a command that has no reply. It is repeated for as long as this PE is a member. */
  void submit(Command command);

  /**
   * Proposes a command, and completes the result with its reply, on the control thread. The result
   * fails once this PE is out of the job, or with a {@link NoMajorityException}. The command may
   * then still take effect, unless the majority was lost before the call.
   */
  CompletableFuture<byte[]> request(Command command);
}
