package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;

/**
 * The latest incarnation of a PE, as the log has it.
 *
 * @param host is the same for the PEs that no network separates
 * @param address the address of its consensus endpoint
 * @param cause why it is out of the job, in words that follow "PE 2"
 */
public record Member(
    MemberId id, String host, String address, Status status, boolean isVoter, String cause) {
  /** A member only ever moves down this list. */
  public enum Status {
    ACTIVE,
    /** Its program has closed, and its runtime still serves the others. */
    CLOSED,
    /** It has closed and ended, in a job whose PEs need only its mapped memory. */
    GONE,
    /** It was removed from the job, and may still be running. */
    EXPELLED,
    /** It was removed from the job, and has certainly stopped. */
    ENDED
  }

  static final String RESIGNED = "has stopped";
  private static final String NOT_JOINED = "has not joined";

  public static Member initial(int pe, String host, String address) {
    return new Member(new MemberId(pe, 0), host, address, Status.ACTIVE, false, "");
  }

  /** Returns what stands for a number of an open job that no PE has had yet. */
  static Member vacant(int pe) {
    return new Member(new MemberId(pe, 0), "", "", Status.ENDED, false, NOT_JOINED);
  }

  static Member read(Decoder in) {
    return new Member(
        MemberId.read(in),
        in.getText(),
        in.getText(),
        in.getEnum(Status.values()),
        in.getBoolean(),
        in.getText());
  }

  public int pe() {
    return id.pe();
  }

  public boolean hasFailed() {
    return status == Status.EXPELLED || status == Status.ENDED;
  }

  /** Returns whether it has never joined, or has resigned. */
  public boolean isVacantByChoice() {
    return cause.equals(NOT_JOINED) || cause.equals(RESIGNED);
  }

  /** Returns whether its runtime takes part in the steps that need every member. */
  public boolean isListening() {
    return status == Status.ACTIVE || status == Status.CLOSED;
  }

  Member with(Status next, String why) {
    Member changed = new Member(id, host, address, next, isVoter, why);
    return changed.hasFailed() ? changed.asVoter(false) : changed;
  }

  Member asVoter(boolean votes) {
    return new Member(id, host, address, status, votes, cause);
  }

  void write(Encoder out) {
    id.write(out).putText(host).putText(address).putEnum(status).putBoolean(isVoter).putText(cause);
  }
}
