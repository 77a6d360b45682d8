package io.jshmem.runtime.wait;

import java.util.regex.Pattern;

/** Tells the frames of jshmem, of the JDK and of the program apart in a thread's stack. */
public final class Frames {
  private static final Pattern LIBRARY =
      Pattern.compile(
          "io\\.jshmem\\.([A-Z]|(atomic|bootstrap|consensus|control|directory|internal|job|lock|management|names|p2p|replicated|runtime|scoll|spi|spml)\\.)");

  private Frames() {}

  public static boolean isLibrary(StackTraceElement frame) {
    return LIBRARY.matcher(frame.getClassName()).lookingAt();
  }

  public static boolean isJdk(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith("java.")
        || name.startsWith("javax.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.")
        || name.startsWith("com.sun.");
  }

  /** Returns a text such as ", in receive at Ring.java:12", unless no program has called. */
  static String callSite(StackTraceElement[] stack) {
    String call = "";
    for (StackTraceElement frame : stack) {
      if (isLibrary(frame)) {
        call = frame.getMethodName();
      } else if (!isJdk(frame) && !call.isEmpty()) {
        String place =
            frame.getFileName() == null
                ? frame.getClassName()
                : frame.getFileName() + ":" + frame.getLineNumber();
        return ", in " + call + " at " + place;
      }
    }
    return "";
  }
}
