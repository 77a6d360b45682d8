package io.jshmem.spml.tcp;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.security.SecureRandom;

/** Unpredictable bytes. */
final class RandomBytes {
  private RandomBytes() {}

  /** Asks the kernel first: every job needs a token, and few need the JDK's security providers. */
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
