package io.jshmem.launcher.run;

/** Says that the user's source file has errors, which are the same for every PE. */
public final class CompileException extends LaunchException {
  CompileException(String message) {
    super(message);
  }
}
