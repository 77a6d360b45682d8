package io.jshmem.runtime.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one PE's runtime tells another's.
 *
 * @param subject the number of the round, the request or the question that it is about
 * @param view the sender's roll if that has changed since its last letter, and else empty
 */
public record Letter(
    Kind kind, int from, long subject, List<Map<String, String>> cards, String view) {
  /** The key under which a card says why something failed. */
  public static final String ERROR = "error";

  public enum Kind {
    /** To the chair: a cause and the parameters to set. */
    REQUEST,
    /** From the chair, with the request's cards: start the transports, and reply with a card. */
    PREPARE,
    /** Start every transport, and reply with a card. */
    WIDEN,
    /** With all cards: make and try the routes. */
    CONNECT,
    /** Complete the atomics in flight, and hold back new ones. */
    HOLD,
    /** Move the program to the new routes. */
    COMMIT,
    /** With the request's first card and its outcome: stop what is not in use. Has no reply. */
    END,
    REPLY,
    /** The card of a PE that has a transport again. */
    RETURN,
    /** A question for this PE's status, and its answer. */
    ASK,
    TELL,
    /** To the registrar: a change of the named objects. */
    NAME_REQUEST,
    /** From the registrar: do what may fail of it. */
    NAME_PREPARE,
    /** Write it to the journal. */
    NAME_RECORD,
    /** Let it hold, or with an error undo it. Has no reply. */
    NAME_END,
    NAME_REPLY,
    /** From the successor of a chair that has failed: report what that has left unfinished. */
    CENSUS,
    /** With all reports: finish or undo it. */
    SETTLE,
    /** All have settled. Has no reply. */
    RESUME,
    CENSUS_REPLY,
    /** To the chair: this PE has come to a meeting. */
    VOTE,
    /** From the chair: the votes that count. Has no reply. */
    DECISION,
    /** From the chair: get ready for a PE that wants to return. */
    INVITE,
    /** With its life and its cards: take it in. */
    ADMIT,
    ADMISSION_REPLY
  }

  public Map<String, String> card() {
    return cards.getFirst();
  }

  byte[] encode() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      write(out, kind.name());
      write(out, view);
      out.writeLong(subject);
      out.writeInt(cards.size());
      for (Map<String, String> card : cards) {
        out.writeInt(card.size());
        for (Map.Entry<String, String> entry : card.entrySet()) {
          write(out, entry.getKey());
          write(out, entry.getValue());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static Letter decode(int from, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    Kind kind = Kind.valueOf(read(in));
    String view = read(in);
    long subject = in.getLong();
    List<Map<String, String>> cards = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      Map<String, String> card = new LinkedHashMap<>();
      for (int entries = in.getInt(); entries > 0; entries--) {
        card.put(read(in), read(in));
      }
      cards.add(card);
    }
    return new Letter(kind, from, subject, cards, view);
  }

  private static void write(DataOutputStream out, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static String read(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return new String(bytes, UTF_8);
  }
}
