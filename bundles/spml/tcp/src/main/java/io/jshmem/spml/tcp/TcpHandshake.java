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
 * The three messages that open a connection, in which each side proves that it knows the target's
 * key: the target's challenge, the source's hello and the target's welcome. Each proof covers all
 * that was said before it, so none can be replayed. One object serves one side of one connection.
 */
final class TcpHandshake {
  /** A source's claim. The earlier sessions of its lane are over. */
  record Hello(SessionSlot lane, int target, long session) {}

  /** The target's consent: where the session's ledger is, and how far its frames are applied. */
  record Welcome(long ledger, long applied) {
    /** The session is over. */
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
  private final ByteBuffer said =
      ByteBuffer.allocate(CHALLENGE_BYTES + HELLO_BYTES + WELCOME_BYTES);

  /** Starts a handshake for the target whose address has this token. */
  TcpHandshake(Job job, String token) {
    this.job = job;
    this.token = token;
  }

  byte[] challenge() {
    said.putLong(MAGIC).put(RandomBytes.bytes(NONCE_BYTES));
    return last(CHALLENGE_BYTES);
  }

  byte[] hello(byte[] challenge, Hello hello) throws ProtocolException {
    if (said.put(challenge).getLong(0) != MAGIC) {
      throw new ProtocolException("what listens there is no PE of this version of jshmem");
    }
    said.putInt(hello.lane.source())
        .putInt(hello.lane.incarnation())
        .putLong(hello.lane.start())
        .putInt(hello.lane.index());
    said.putInt(hello.target).putLong(hello.session);
    said.put(RandomBytes.bytes(NONCE_BYTES));
    said.put(proof());
    return last(HELLO_BYTES);
  }

  Hello readHello(byte[] message) throws ProtocolException {
    ByteBuffer fields = verify(message);
    SessionSlot lane =
        new SessionSlot(fields.getInt(), fields.getInt(), fields.getLong(), fields.getInt());
    Hello hello = new Hello(lane, fields.getInt(), fields.getLong());
    if (hello.target != job.pe() || lane.source() < 0 || lane.source() >= job.size()) {
      throw new ProtocolException(hello + " is not from a PE of this job to PE " + job.pe());
    }
    return hello;
  }

  byte[] welcome(Welcome welcome) {
    said.putLong(welcome.ledger).putLong(welcome.applied);
    said.put(proof());
    return last(WELCOME_BYTES);
  }

  Welcome readWelcome(byte[] message) throws ProtocolException {
    ByteBuffer fields = verify(message);
    return new Welcome(fields.getLong(), fields.getLong());
  }

  private ByteBuffer verify(byte[] message) throws ProtocolException {
    int fields = message.length - PROOF_BYTES;
    said.put(message, 0, fields);
    byte[] proof = proof();
    if (!MessageDigest.isEqual(proof, Arrays.copyOfRange(message, fields, message.length))) {
      throw new ProtocolException(
          "the other side belongs to another job, or has another job.secret");
    }
    said.put(proof);
    return ByteBuffer.wrap(message);
  }

  private byte[] proof() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(job.deriveKey("spml.tcp " + token), ALGORITHM));
      return mac.doFinal(last(said.position()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JVM has " + ALGORITHM, e);
    }
  }

  private byte[] last(int count) {
    byte[] bytes = new byte[count];
    said.get(said.position() - count, bytes);
    return bytes;
  }
}
