package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that one PE has to say at one moment.
 *
 * @param nonce random, and new each time a PE starts to join
 * @param beat rises with each posting, which tells a living PE from what a dead one left
 * @param run the digest of every PE's nonce, or empty while some are missing
 * @param round how many exchanges the PE has begun
 * @param cards those of the last two rounds, as a PE may begin the next before all have read one
 * @param farewell why the PE has given up, or empty
 */
record Posting(
    int pe,
    int size,
    String nonce,
    long beat,
    String run,
    int round,
    List<Map<String, String>> cards,
    String farewell) {
  /** Stays the first word in every version, as the PE's number stays the second. */
  static final int VERSION = 1;

  /** In place of a round: the one card is the notice of a PE that is in a running job. */
  static final int NOTICE = -1;

  Optional<Map<String, String>> card(String wantedRun, int wantedRound) {
    int index = cards.size() - 1 - (round - wantedRound);
    return !run.isEmpty() && run.equals(wantedRun) && index >= 0 && index < cards.size()
        ? Optional.of(cards.get(index))
        : Optional.empty();
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeInt(VERSION);
      out.writeInt(pe);
      out.writeInt(size);
      out.writeUTF(nonce);
      out.writeLong(beat);
      out.writeUTF(run);
      out.writeInt(round);
      out.writeInt(cards.size());
      for (Map<String, String> card : cards) {
        out.writeInt(card.size());
        for (Map.Entry<String, String> entry : card.entrySet()) {
          out.writeUTF(entry.getKey());
          out.writeUTF(entry.getValue());
        }
      }
      out.writeUTF(farewell);
    } catch (IOException e) {
      throw new StartupException("PE " + pe + " cannot write its card: " + e.getMessage(), e);
    }
    return bytes.toByteArray();
  }

  /** Reads bytes that are known to come from a PE, or throws with what is odd about that PE. */
  static Posting decode(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    int version = in.readInt();
    int pe = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          "PE "
              + pe
              + " speaks version "
              + version
              + " of the rendezvous protocol, not "
              + VERSION
              + "; every PE must run the same release of jshmem");
    }
    return new Posting(
        pe,
        in.readInt(),
        in.readUTF(),
        in.readLong(),
        in.readUTF(),
        in.readInt(),
        readCards(in),
        in.readUTF());
  }

  private static List<Map<String, String>> readCards(DataInputStream in) throws IOException {
    List<Map<String, String>> cards = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      Map<String, String> card = new LinkedHashMap<>();
      for (int entries = in.readInt(); entries > 0; entries--) {
        card.put(in.readUTF(), in.readUTF());
      }
      cards.add(card);
    }
    return cards;
  }
}
