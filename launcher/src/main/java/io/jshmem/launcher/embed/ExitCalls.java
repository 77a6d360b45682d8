package io.jshmem.launcher.embed;

import java.util.function.IntConsumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Hears of each {@code System.exit} before it takes effect, on the thread that calls it. The JDK
 * offers that in one way only: {@link Runtime#exit} first logs the call and its status.
 */
public final class ExitCalls extends Handler {
  /** Held, because a logger that is collected forgets its handlers. */
  private static final Logger LOGGER = Logger.getLogger(Runtime.class.getName());

  private final IntConsumer listener;

  private ExitCalls(IntConsumer listener) {
    this.listener = listener;
  }

  /** The exit goes on when the listener returns. */
  public static void listen(IntConsumer listener) {
    LOGGER.setUseParentHandlers(false);
    LOGGER.setLevel(Level.FINE);
    LOGGER.addHandler(new ExitCalls(listener));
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
