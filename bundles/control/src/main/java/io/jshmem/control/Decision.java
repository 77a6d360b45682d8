package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;

/**
 * How an agreement among some members has ended, which is the same for all that survive.
 *
 * @param isComplete false if one of them has closed or failed instead
 * @param votes by PE. If it is not complete, those who came late have only their own
 */
public record Decision(boolean isComplete, List<Ballot> votes) {
  /** One member's vote. */
  public record Ballot(MemberId voter, String value) {}

  public static Decision decode(byte[] reply) {
    Decoder in = new Decoder(reply);
    return new Decision(
        in.getBoolean(), in.getAll(() -> new Ballot(MemberId.read(in), in.getText())));
  }

  byte[] encode() {
    Encoder out = new Encoder().putBoolean(isComplete);
    return out.putAll(
            votes,
            vote -> {
              vote.voter.write(out);
              out.putText(vote.value);
            })
        .toBytes();
  }
}
