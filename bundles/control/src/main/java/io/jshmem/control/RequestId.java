package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;

/** One command of one member, to which the state machine can {@linkplain JobState#reply reply}. */
public record RequestId(MemberId sender, long sequence) {
  public static RequestId read(Decoder in) {
    return new RequestId(MemberId.read(in), in.getLong());
  }

  public Encoder write(Encoder out) {
    return sender.write(out).putLong(sequence);
  }
}
