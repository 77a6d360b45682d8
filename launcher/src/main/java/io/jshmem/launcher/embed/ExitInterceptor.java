package io.jshmem.launcher.embed;

import java.util.function.IntConsumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Calls a listener at each {@code System.exit}, on the exiting thread and before the exit takes
 * effect. The JDK's only hook for this is the log record that {@link Runtime#exit} writes first.
 */
public final class ExitInterceptor extends Handler {
  /** A strong reference, because a logger that is collected loses its handlers. */
  private static final Logger LOGGER = Logger.getLogger(Runtime.class.getName());

  private final IntConsumer listener;

  private ExitInterceptor(IntConsumer listener) {
    this.listener = listener;
  }

  /** The exit goes on when the listener returns. */
  public static void listen(IntConsumer listener) {
    LOGGER.setUseParentHandlers(false);
    LOGGER.setLevel(Level.FINE);
    LOGGER.addHandler(new ExitInterceptor(listener));
  }

  @Override
  public void publish(LogRecord record) {
    String message = record.getMessage();
    listener.accept(Integer.parseInt(message.substring(message.lastIndexOf(' ') + 1)));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
