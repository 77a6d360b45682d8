package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The handshake of a connection to one node. The caller sends a hello and the node replies with a
 * welcome, each a fresh nonce and a proof of the node's key. The connection's key is derived from
 * both nonces, so a recorded connection cannot be replayed.
 */
final class RaftHandshake {
  /** The length of a hello, and of a welcome. */
  static final int BYTES = 32;

  private static final int NONCE_BYTES = 16;
  private static final byte[] NOTHING = {};

  private final byte[] key;
  private final SecureRandom random;

  RaftHandshake(byte[] jobKey, String token, SecureRandom random) {
    this.key = mac(jobKey, "raft 1 end", token.getBytes(UTF_8), NOTHING);
    this.random = random;
  }

  byte[] hello() {
    return greeting("hello", NOTHING, nonce());
  }

  byte[] welcome(byte[] hello) {
    return greeting("welcome", hello, nonce());
  }

  boolean isHello(byte[] bytes) {
    return MessageDigest.isEqual(
        bytes, greeting("hello", NOTHING, Arrays.copyOf(bytes, NONCE_BYTES)));
  }

  boolean isWelcome(byte[] bytes, byte[] hello) {
    return MessageDigest.isEqual(
        bytes, greeting("welcome", hello, Arrays.copyOf(bytes, NONCE_BYTES)));
  }

  RecordCipher cipher(byte[] hello, byte[] welcome) {
    return new RecordCipher(mac(key, "records", hello, welcome));
  }

  private byte[] nonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return nonce;
  }

  private byte[] greeting(String purpose, byte[] answered, byte[] nonce) {
    byte[] proof = mac(key, purpose, answered, nonce);
    return ByteBuffer.allocate(BYTES).put(nonce).put(proof, 0, BYTES - NONCE_BYTES).array();
  }

  private static byte[] mac(byte[] key, String purpose, byte[] first, byte[] second) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      mac.update((purpose + "\n").getBytes(UTF_8));
      mac.update(first);
      return mac.doFinal(second);
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has HMAC with SHA-256", e);
    }
  }
}
