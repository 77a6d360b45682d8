package io.jshmem.spml.tcp;

import io.jshmem.spi.Job;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The three messages that open a connection: the target's challenge, the source's hello and the
 * target's welcome. Each side proves that it knows the target's key, by an HMAC of all earlier
 * messages, so no message can be replayed. One instance serves one side of one connection.
 */
final class TcpHandshake {
  /** A source's request to open or resume a session. It ends the earlier sessions in its slot. */
  record Hello(SessionSlot slot, int target, long session) {}

  /** The target's reply: the offset of the {@link SessionState}, and the last frame applied. */
  record Welcome(long stateOffset, long applied) {
    /** The session has ended. */
    static final Welcome STALE = new Welcome(-1, 0);

    /** The source was declared dead. */
    static final Welcome REFUSED = new Welcome(-2, 0);
  }

  /** "jshmtcp1". */
  private static final long MAGIC = 0x6a73686d74637031L;

  private static final String ALGORITHM = "HmacSHA256";
  private static final int NONCE_BYTES = 16;
  private static final int PROOF_BYTES = 32;

  static final int CHALLENGE_BYTES = Long.BYTES + NONCE_BYTES;
  static final int HELLO_BYTES = 4 * Integer.BYTES + 2 * Long.BYTES + NONCE_BYTES + PROOF_BYTES;
  static final int WELCOME_BYTES = 2 * Long.BYTES + PROOF_BYTES;

  private final Job job;
  private final String token;
  private final ByteBuffer transcript =
      ByteBuffer.allocate(CHALLENGE_BYTES + HELLO_BYTES + WELCOME_BYTES);

  /** Starts a handshake for the target whose address has this token. */
  TcpHandshake(Job job, String token) {
    this.job = job;
    this.token = token;
  }

  byte[] challenge() {
    transcript.putLong(MAGIC).put(RandomBytes.bytes(NONCE_BYTES));
    return last(CHALLENGE_BYTES);
  }

  byte[] hello(byte[] challenge, Hello hello) throws ProtocolException {
    if (transcript.put(challenge).getLong(0) != MAGIC) {
      throw new ProtocolException("what listens there is no PE of this version of jshmem");
    }
    SessionSlot slot = hello.slot;
    transcript.putInt(slot.source()).putInt(slot.incarnation()).putLong(slot.start());
    transcript.putInt(slot.index()).putInt(hello.target).putLong(hello.session);
    transcript.put(RandomBytes.bytes(NONCE_BYTES));
    transcript.put(proof());
    return last(HELLO_BYTES);
  }

  Hello readHello(byte[] message) throws ProtocolException {
    ByteBuffer fields = verify(message);
    SessionSlot slot =
        new SessionSlot(fields.getInt(), fields.getInt(), fields.getLong(), fields.getInt());
    Hello hello = new Hello(slot, fields.getInt(), fields.getLong());
    if (hello.target != job.pe() || slot.source() < 0 || slot.source() >= job.size()) {
      throw new ProtocolException(hello + " is not from a PE of this job to PE " + job.pe());
    }
    return hello;
  }

  byte[] welcome(Welcome welcome) {
    transcript.putLong(welcome.stateOffset).putLong(welcome.applied);
    transcript.put(proof());
    return last(WELCOME_BYTES);
  }

  Welcome readWelcome(byte[] message) throws ProtocolException {
    ByteBuffer fields = verify(message);
    return new Welcome(fields.getLong(), fields.getLong());
  }

  private ByteBuffer verify(byte[] message) throws ProtocolException {
    int fields = message.length - PROOF_BYTES;
    transcript.put(message, 0, fields);
    byte[] proof = proof();
    if (!MessageDigest.isEqual(proof, Arrays.copyOfRange(message, fields, message.length))) {
      throw new ProtocolException(
          "the other side belongs to another job, or has another job.secret");
    }
    transcript.put(proof);
    return ByteBuffer.wrap(message);
  }

  private byte[] proof() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(job.deriveKey("spml.tcp " + token), ALGORITHM));
      return mac.doFinal(last(transcript.position()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }

  private byte[] last(int count) {
    byte[] bytes = new byte[count];
    transcript.get(transcript.position() - count, bytes);
    return bytes;
  }
}
