package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Map;

/**
 * The part of the job's state machine that another bundle supplies. Like the rest it is a pure
 * function of the entries, with no clock, thread or file, and no order that depends on hashes.
 */
public interface Extension {
  /** Applies a living member's command, once. It may {@link JobState#reply} now or later. */
  void apply(RequestId request, Decoder command, JobState job);

  /**
   * Called when a member's status, {@link JobState#isFenced} or {@link JobState#isAdmitting} may
   * have changed.
   */
  void onMembersChanged(JobState job);

  /** Called when a PE has rejoined, with the report that it sent after catching up. */
  void onAdmission(int pe, Map<String, String> report, JobState job);

  /** Returns whether an operation waits for members. Only then are departures put into the log. */
  boolean isWaiting();

  void write(Encoder out);

  /** Replaces the whole state by one that {@link #write} has written. */
  void read(Decoder in);
}
