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

/** AES-GCM under a key from the job's secret. A sealed text opens only under its own label. */
final class Seal {
  private static final int IV_BYTES = 12;
  private static final int TAG_BYTES = 16;

  private final SecureRandom random = new SecureRandom();
  private final SecretKeySpec key;

  Seal(Job job) {
    key = new SecretKeySpec(job.deriveKey("bootstrap.hazelcast"), "AES");
  }

  String close(String label, byte[] content) {
    byte[] sealed = new byte[IV_BYTES + content.length + TAG_BYTES];
    byte[] iv = new byte[IV_BYTES];
    random.nextBytes(iv);
    System.arraycopy(iv, 0, sealed, 0, IV_BYTES);
    try {
      cipher(Cipher.ENCRYPT_MODE, label, sealed)
          .doFinal(content, 0, content.length, sealed, IV_BYTES);
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has AES-GCM", e);
    }
    return Base64.getEncoder().encodeToString(sealed);
  }

  /** Returns nothing unless somebody who knows the secret sealed this very text. */
  Optional<byte[]> open(String label, String text) {
    try {
      byte[] sealed = Base64.getDecoder().decode(text);
      return sealed.length < IV_BYTES + TAG_BYTES
          ? Optional.empty()
          : Optional.of(
              cipher(Cipher.DECRYPT_MODE, label, sealed)
                  .doFinal(sealed, IV_BYTES, sealed.length - IV_BYTES));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private Cipher cipher(int mode, String label, byte[] startsWithIv)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(Byte.SIZE * TAG_BYTES, startsWithIv, 0, IV_BYTES));
    cipher.updateAAD(label.getBytes(UTF_8));
    return cipher;
  }
}
