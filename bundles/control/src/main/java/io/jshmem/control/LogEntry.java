package io.jshmem.control;

import io.jshmem.ShmemException;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;

/**
 * A command as it stands in the log.
 *
 * @param request its sequence number is 0 if applying the command twice or late does no harm
 * @param collected the sender's earlier requests whose replies it has received
 */
record LogEntry(RequestId request, List<Long> collected, Command command) {
  /** Raised whenever a command or the snapshot changes its bytes or its meaning. */
  static final int VERSION = 2;

  static LogEntry unnumbered(MemberId sender, Command command) {
    return new LogEntry(new RequestId(sender, 0), List.of(), command);
  }

  static LogEntry decode(byte[] bytes) {
    Decoder in = versioned(bytes);
    return new LogEntry(RequestId.read(in), in.getAll(in::getLong), CommandCodec.read(in));
  }

  /** Returns a decoder for what follows the version. */
  static Decoder versioned(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    int version = in.getInt();
    if (version != VERSION) {
      throw new ShmemException(
          "the job's log has version "
              + version
              + " and this PE reads "
              + VERSION
              + "; run the same jshmem on every PE");
    }
    return in;
  }

  byte[] encode() {
    Encoder out = request.write(new Encoder().putInt(VERSION));
    CommandCodec.write(command, out.putAll(collected, out::putLong));
    return out.toBytes();
  }
}
