package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;

/**
 * One incarnation of a PE.
 *
 * @param incarnation 0 for the PEs that started the job. Each rejoin takes a number above all
 *     earlier ones in the job
 */
public record MemberId(int pe, int incarnation) {
  /** The sender of a command that comes from no member. */
  static final MemberId NOBODY = new MemberId(-1, -1);

  public static MemberId read(Decoder in) {
    return new MemberId(in.getInt(), in.getInt());
  }

  public void write(Encoder out) {
    out.putInt(pe).putInt(incarnation);
  }
}
