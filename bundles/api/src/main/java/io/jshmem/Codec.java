package io.jshmem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Turns values into bytes and back. It must be thread-safe, and the same on every PE. A map
 * compares keys and values by their bytes, so equal ones must give equal bytes.
 */
@ConsumerType
public interface Codec<T> {
  /** UTF-8. It refuses text with half of a surrogate pair. */
  Codec<String> STRING = of(Codecs::encodeText, bytes -> new String(bytes, UTF_8));

  /** Eight bytes, the highest first. */
  Codec<Long> LONG = of(Codecs::encodeLong, Codecs::decodeLong);

  /** The bytes as they are. */
  Codec<byte[]> BYTES = of(bytes -> bytes, bytes -> bytes);

  /** Returns a value's bytes, which jshmem copies and does not keep. */
  byte[] encode(T value);

  /** Returns the value of some bytes, and may keep them. */
  T decode(byte[] bytes);

  /** Returns a codec that calls two functions. */
  static <T> Codec<T> of(Function<T, byte[]> encode, Function<byte[], T> decode) {
    return new Codecs.Functions<>(requireNonNull(encode), requireNonNull(decode));
  }
}
