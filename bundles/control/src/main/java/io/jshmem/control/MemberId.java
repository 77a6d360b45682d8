package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collection;
import java.util.List;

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

  public static List<MemberId> readAll(Decoder in) {
    return in.getAll(() -> read(in));
  }

  public static Encoder writeAll(Collection<MemberId> ids, Encoder out) {
    return out.putAll(ids, id -> id.write(out));
  }

  public Encoder write(Encoder out) {
    return out.putInt(pe).putInt(incarnation);
  }
}
