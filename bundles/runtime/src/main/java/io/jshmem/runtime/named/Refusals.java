package io.jshmem.runtime.named;

import io.jshmem.HeapExhaustedException;
import io.jshmem.ShmemException;
import io.jshmem.runtime.control.Letter;
import java.util.Map;

/** Carries the exception that stops a change to the PE that asked for it. */
final class Refusals {
  private static final String TYPE = "type";

  private Refusals() {}

  static Map<String, String> card(Throwable cause) {
    boolean isOurs = cause instanceof ShmemException || cause instanceof IllegalStateException;
    return Map.of(
        Letter.ERROR,
        isOurs ? String.valueOf(cause.getMessage()) : cause.toString(),
        TYPE,
        cause.getClass().getSimpleName());
  }

  static boolean isOne(Map<String, String> card) {
    return card.containsKey(Letter.ERROR);
  }

  static RuntimeException exception(Map<String, String> card) {
    String message = card.getOrDefault(Letter.ERROR, "");
    return switch (card.getOrDefault(TYPE, "")) {
      case "HeapExhaustedException" -> new HeapExhaustedException(message);
      case "IllegalStateException" -> new IllegalStateException(message);
      default -> new ShmemException(message);
    };
  }
}
