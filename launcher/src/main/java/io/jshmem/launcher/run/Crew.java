package io.jshmem.launcher.run;

import io.jshmem.launcher.control.Notice;
import io.jshmem.launcher.output.Sink;
import java.io.IOException;
import java.util.function.Consumer;

/** The processes that a {@link Supervisor} answers for, on this host or on others. */
public interface Crew {
  /** Starts them. From then on, other threads pass on what they say and write. */
  void start(Consumer<Notice> listener, Sink out, Sink err) throws IOException;

  /** Asks a {@link #start} that takes long to start no more. For any thread. */
  default void cancel() {}

  /** Ends those that still run and removes their files, however far {@link #start} came. */
  void stop() throws IOException, InterruptedException;

  /** Waits, after {@link #stop}, until all that they wrote is out. */
  void drain() throws InterruptedException;
}
