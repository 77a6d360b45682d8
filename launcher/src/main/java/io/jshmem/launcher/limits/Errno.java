package io.jshmem.launcher.limits;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** System errors. The JDK reports only their text, which is in the user's language. */
public enum Errno {
  EAGAIN(11, "Resource temporarily unavailable"),
  ENOMEM(12, "Cannot allocate memory"),
  EMFILE(24, "Too many open files"),
  EFBIG(27, "File too large"),
  EPIPE(32, "Broken pipe");

  private final int number;
  private final String english;

  Errno(int number, String english) {
    this.number = number;
    this.english = english;
  }

  /** Returns whether a message contains this error's text. */
  public boolean isIn(String message) {
    return isInEnglish(message) || (mayBeTranslated() && message.contains(translated()));
  }

  /** The fast check. The first translation has to link a C function. */
  boolean isInEnglish(String message) {
    return message.contains(english);
  }

  private static boolean mayBeTranslated() {
    return Stream.of("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
        .flatMap(name -> Stream.ofNullable(System.getenv(name)))
        .anyMatch(locale -> !locale.matches("(C|POSIX|en)([_.:].*)?|"));
  }

  @SuppressWarnings("restricted")
  private String translated() {
    try {
      Linker linker = Linker.nativeLinker();
      MemorySegment text =
          (MemorySegment)
              linker
                  .downcallHandle(
                      linker.defaultLookup().findOrThrow("strerror"),
                      FunctionDescriptor.of(ADDRESS, JAVA_INT))
                  .invokeExact(number);
      return text.reinterpret(Integer.MAX_VALUE).getString(0);
    } catch (Throwable e) {
      // A process at its limits may be unable to link a function.
      return english;
    }
  }
}
