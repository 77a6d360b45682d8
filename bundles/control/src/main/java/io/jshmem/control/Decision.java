package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;

/**
 * The result of an agreement among some members. All survivors get the same.
 *
 * @param isComplete false if one of the members has closed or failed instead of voting
 * @param votes ordered by PE. If the decision is incomplete, a member that votes after it gets only
 *     its own vote
 */
public record Decision(boolean isComplete, List<Vote> votes) {
  /** One member's vote. */
  public record Vote(MemberId voter, String value) {}

  public static Decision decode(byte[] reply) {
    Decoder in = new Decoder(reply);
    return new Decision(
        in.getBoolean(), in.getAll(() -> new Vote(MemberId.read(in), in.getText())));
  }

  byte[] encode() {
    Encoder out = new Encoder().putBoolean(isComplete);
    return out.putAll(votes, vote -> vote.voter.write(out).putText(vote.value)).toBytes();
  }
}
