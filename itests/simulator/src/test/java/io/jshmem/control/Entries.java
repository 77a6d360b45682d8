package io.jshmem.control;

/** Lets the simulator read and change the log's entries, whose format is this package's own. */
public final class Entries {
  private Entries() {}

  public static Command command(byte[] entry) {
    return LogEntry.decode(entry).command();
  }

  public static RequestId request(byte[] entry) {
    return LogEntry.decode(entry).request();
  }

  /** Returns the entry without its sequence number, so that it is applied whenever it comes. */
  public static byte[] unnumbered(byte[] entry) {
    return unnumbered(request(entry).sender(), command(entry));
  }

  public static byte[] unnumbered(MemberId sender, Command command) {
    return LogEntry.unnumbered(sender, command).encode();
  }

  /** Returns whether the state has applied an extension's command already. */
  public static boolean isRepeated(byte[] entry, JobState state) {
    RequestId request = request(entry);
    return command(entry) instanceof Command.Extended
        && request.sequence() <= state.sessions().lastSequence(request.sender().pe());
  }
}
