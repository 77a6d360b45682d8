package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.support.Encoder;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * What PE 0 tells the others of all entries, so that they need read only this one.
 *
 * @param nonce PE 0's
 * @param sequence rises with each put
 * @param run the digest of every PE's nonce, or empty while some are missing
 * @param completed the round whose {@link InfoTable} is in the map, or 0
 * @param missing whom the next round waits for
 * @param failure why PE 0 has given up, or empty
 * @param isAnybodyWaiting whether some PE has not given up
 */
record JoinSummary(
    String nonce,
    long sequence,
    String run,
    int completed,
    List<Integer> missing,
    List<Integer> withOtherSecret,
    String failure,
    boolean isAnybodyWaiting) {
  static final String KEY = "summary";

  byte[] encode() {
    Encoder out = JoinState.header(0);
    out.putText(nonce).putLong(sequence).putText(run).putInt(completed);
    out.putBytes(bits(missing)).putBytes(bits(withOtherSecret));
    return out.putText(failure).putBoolean(isAnybodyWaiting).toBytes();
  }

  /** Decodes authenticated bytes, unless they are of another version. */
  static Optional<JoinSummary> decode(byte[] bytes) {
    return JoinState.afterHeader(bytes)
        .map(
            in ->
                new JoinSummary(
                    in.getText(),
                    in.getLong(),
                    in.getText(),
                    in.getInt(),
                    pes(in.getBytes()),
                    pes(in.getBytes()),
                    in.getText(),
                    in.getBoolean()));
  }

  private static byte[] bits(List<Integer> pes) {
    BitSet bits = new BitSet();
    pes.forEach(bits::set);
    return bits.toByteArray();
  }

  private static List<Integer> pes(byte[] bits) {
    return BitSet.valueOf(bits).stream().boxed().toList();
  }
}
