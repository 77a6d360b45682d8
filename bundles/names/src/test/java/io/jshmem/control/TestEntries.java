package io.jshmem.control;

import java.util.List;
import java.util.Map;

/** Lets the tests of names feed a state with no consensus and no node in between. */
public final class TestEntries {
  private TestEntries() {}

  public static byte[] of(MemberId sender, long sequence, Command command) {
    return new LogEntry(new RequestId(sender, sequence), List.of(), command).encode();
  }

  public static byte[] fromOutside(Command command) {
    return of(MemberId.NOBODY, 0, command);
  }

  public static Map<Long, byte[]> replies(JobState state, int pe) {
    return state.sessions().replies(pe);
  }
}
