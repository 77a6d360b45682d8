package io.jshmem.launcher.doctor;

/** The result of one check. The remedy is empty if nothing is wrong. */
public record Finding(Level level, String subject, String state, String remedy) {
  /** How much a finding matters. */
  public enum Level {
    OK,
    /** Something optional is missing, or jobs will be slower. */
    NOTE,
    /** Jobs can fail. */
    FAULT
  }

  static Finding note(String subject, String state, String remedy) {
    return new Finding(Level.NOTE, subject, state, remedy);
  }

  static Finding ok(String subject, String state) {
    return new Finding(Level.OK, subject, state, "");
  }
}
