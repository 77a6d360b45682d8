package io.jshmem.bootstrap.hazelcast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.Job;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts the map's values with AES-GCM, under a key from the job's secret. The entry's key is
 * authenticated too, so a value cannot be moved to another entry.
 */
final class EntryCipher {
  private static final int IV_BYTES = 12;
  private static final int TAG_BYTES = 16;

  private final SecureRandom random = new SecureRandom();
  private final SecretKeySpec key;

  EntryCipher(Job job) {
    key = new SecretKeySpec(job.deriveKey("bootstrap.hazelcast"), "AES");
  }

  String encrypt(String entryKey, byte[] content) {
    byte[] encrypted = new byte[IV_BYTES + content.length + TAG_BYTES];
    byte[] iv = new byte[IV_BYTES];
    random.nextBytes(iv);
    System.arraycopy(iv, 0, encrypted, 0, IV_BYTES);
    try {
      cipher(Cipher.ENCRYPT_MODE, entryKey, encrypted)
          .doFinal(content, 0, content.length, encrypted, IV_BYTES);
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has AES-GCM", e);
    }
    return Base64.getEncoder().encodeToString(encrypted);
  }

  /** Returns nothing unless somebody who knows the secret encrypted this value for this entry. */
  Optional<byte[]> decrypt(String entryKey, String text) {
    try {
      byte[] encrypted = Base64.getDecoder().decode(text);
      return encrypted.length < IV_BYTES + TAG_BYTES
          ? Optional.empty()
          : Optional.of(
              cipher(Cipher.DECRYPT_MODE, entryKey, encrypted)
                  .doFinal(encrypted, IV_BYTES, encrypted.length - IV_BYTES));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private Cipher cipher(int mode, String entryKey, byte[] startsWithIv)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, startsWithIv, 0, IV_BYTES));
    cipher.updateAAD(entryKey.getBytes(UTF_8));
    return cipher;
  }
}
