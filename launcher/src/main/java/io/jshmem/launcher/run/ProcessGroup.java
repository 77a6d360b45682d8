package io.jshmem.launcher.run;

import io.jshmem.launcher.output.OutputSink;
import io.jshmem.launcher.protocol.LauncherMessage;
import java.io.IOException;
import java.util.function.Consumer;

/** The processes that a {@link Supervisor} is responsible for, on this host or on others. */
public interface ProcessGroup {
  /** Starts them. From then on, other threads forward their messages and output. */
  void start(Consumer<LauncherMessage> listener, OutputSink out, OutputSink err) throws IOException;

  /** Makes a {@link #start} that is under way start no more processes. Thread-safe. */
  default void cancel() {}

  /** Ends those that still run and removes their files, even if {@link #start} failed midway. */
  void stop() throws IOException, InterruptedException;

  /** Waits, after {@link #stop}, until all their output has been forwarded. */
  void drain() throws InterruptedException;
}
