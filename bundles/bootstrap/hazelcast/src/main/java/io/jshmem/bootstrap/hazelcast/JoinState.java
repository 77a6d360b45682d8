package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Map;
import java.util.Optional;

/**
 * A PE's entry in the map: its whole state in the rendezvous.
 *
 * @param nonce random, and new each time a PE starts to join
 * @param sequence rises with each put, which tells a live PE from the entry of a dead one
 * @param run the digest of every PE's nonce, or empty while some are missing
 * @param round how many exchanges the PE has begun
 * @param info its peer info in that round
 * @param failure why the PE has given up, or empty
 */
record JoinState(
    int pe,
    int size,
    String nonce,
    long sequence,
    String run,
    int round,
    Map<String, String> info,
    String failure) {
  /**
   * Every version starts with this number and then the PE's, so that a mismatch can be reported.
   */
  static final int VERSION = 3;

  /** In place of a round: the PE is in a running job, and its info is its notice. */
  static final int NOTICE = -1;

  boolean isIn(String wantedRun, int wantedRound) {
    return !run.isEmpty() && run.equals(wantedRun) && round == wantedRound;
  }

  byte[] encode() {
    Encoder out = header(pe).putInt(size).putText(nonce);
    out.putLong(sequence).putText(run).putInt(round).putTexts(info);
    return out.putText(failure).toBytes();
  }

  /** Decodes authenticated bytes, and throws if their PE speaks another version. */
  static JoinState decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    int version = in.getInt();
    int pe = in.getInt();
    if (version != VERSION) {
      throw new StartupException(
          "PE %s speaks version %s of the rendezvous protocol, not %s; every PE must run the same release of jshmem"
              .formatted(pe, version, VERSION));
    }
    return new JoinState(
        pe,
        in.getInt(),
        in.getText(),
        in.getLong(),
        in.getText(),
        in.getInt(),
        in.getTexts(),
        in.getText());
  }

  /** Starts an entry of any kind with the version and the number of the PE that writes it. */
  static Encoder header(int pe) {
    return new Encoder().putInt(VERSION).putInt(pe);
  }

  /** Skips the version and the PE's number, or returns nothing for another version. */
  static Optional<Decoder> afterHeader(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    if (in.getInt() != VERSION) {
      return Optional.empty();
    }
    var _ = in.getInt();
    return Optional.of(in);
  }
}
