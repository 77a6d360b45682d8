package io.jshmem;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.function.Function;

/** The implementations behind {@link Codec}'s constants. */
final class Codecs {
  record Functions<T>(Function<T, byte[]> encoder, Function<byte[], T> decoder)
      implements Codec<T> {
    @Override
    public byte[] encode(T value) {
      return encoder.apply(value);
    }

    @Override
    public T decode(byte[] bytes) {
      return decoder.apply(bytes);
    }
  }

  private Codecs() {}

  /** The JDK would write a question mark for a lone surrogate, and so make two keys one. */
  static byte[] encodeText(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        throw new IllegalArgumentException("the text has half of a surrogate pair");
      }
    }
    return text.getBytes(UTF_8);
  }

  static byte[] encodeLong(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
  }

  static long decodeLong(byte[] bytes) {
    if (bytes.length != Long.BYTES) {
      throw new IllegalArgumentException(
          "a long has 8 bytes, not " + bytes.length + "; use the same codec on every PE");
    }
    return ByteBuffer.wrap(bytes).getLong();
  }
}
