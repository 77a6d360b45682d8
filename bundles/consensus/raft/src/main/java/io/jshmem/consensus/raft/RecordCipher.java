package io.jshmem.consensus.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts or decrypts the records of one connection. A record is its length in two bytes, and then
 * a part of the stream under ChaCha20-Poly1305. Its number is its nonce, so dropping or reordering
 * records is detected. The JDK's AES-GCM would be several times slower until the JIT has compiled
 * it, and this code is seldom hot.
 */
final class RecordCipher {
  static final int MAX_PLAIN_BYTES = 16 << 10;
  static final int TAG_BYTES = 16;
  static final int MAX_RECORD_BYTES = Short.BYTES + MAX_PLAIN_BYTES + TAG_BYTES;
  private static final int NONCE_BYTES = 12;

  private final SecretKeySpec key;
  private final Cipher cipher;
  private long records;

  RecordCipher(byte[] key) {
    this.key = new SecretKeySpec(key, "ChaCha20");
    try {
      cipher = Cipher.getInstance("ChaCha20-Poly1305");
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has ChaCha20-Poly1305", e);
    }
  }

  void seal(ByteBuffer plain, ByteBuffer wire) throws IOException {
    wire.putShort((short) (plain.remaining() + TAG_BYTES));
    run(Cipher.ENCRYPT_MODE, plain, wire);
  }

  /** Opens the next record, and returns false if it has not wholly arrived. */
  boolean open(ByteBuffer wire, ByteBuffer plain) throws IOException {
    if (wire.remaining() < Short.BYTES) {
      return false;
    }
    int length = wire.getShort(wire.position());
    if (length < TAG_BYTES || length > MAX_PLAIN_BYTES + TAG_BYTES) {
      throw new IOException("a record cannot have " + length + " bytes");
    }
    int start = wire.position() + Short.BYTES;
    if (wire.limit() - start < length) {
      return false;
    }
    run(Cipher.DECRYPT_MODE, wire.slice(start, length), plain);
    wire.position(start + length);
    return true;
  }

  private void run(int mode, ByteBuffer from, ByteBuffer to) throws IOException {
    byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putLong(records++).array();
    try {
      cipher.init(mode, key, new IvParameterSpec(nonce));
      cipher.doFinal(from, to);
    } catch (GeneralSecurityException e) {
      throw new IOException("a record was changed on its way", e);
    }
  }
}
