package io.jshmem.spml.tcp;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.SecureRandom;

/** Makes the random bytes of tokens and nonces. */
final class RandomBytes {
  private RandomBytes() {}

  /** Reads the kernel's generator if it can, because loading the JDK's providers slows a start. */
  static byte[] bytes(int count) {
    byte[] bytes = new byte[count];
    try (DataInputStream kernel = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      kernel.readFully(bytes);
    } catch (IOException _) {
      new SecureRandom().nextBytes(bytes);
    }
    return bytes;
  }
}
