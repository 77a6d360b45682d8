package io.jshmem.control;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;

/** Encodes and decodes the {@link Command}s. */
final class CommandCodec {
  private enum Kind {
    HEARTBEAT,
    SUSPECT,
    ARBITRATE,
    ENDED,
    DEPARTED,
    FENCED,
    RECONFIGURE,
    STEP_DONE,
    STEP_TIMED_OUT,
    JOIN,
    WITHDRAW,
    VOTE,
    EXTENDED,
    UPDATE,
    BARRIER
  }

  private static final Kind[] KINDS = Kind.values();

  private CommandCodec() {}

  static void write(Command command, Encoder out) {
    switch (command) {
      case Command.Heartbeat(long sentAt, long lease, int host, long seenIndex) ->
          out.putEnum(Kind.HEARTBEAT)
              .putLong(sentAt)
              .putLong(lease)
              .putInt(host)
              .putLong(seenIndex);
      case Command.Suspect(var silent, var disconnected) ->
          MemberId.writeAll(disconnected, MemberId.writeAll(silent, out.putEnum(Kind.SUSPECT)));
      case Command.Arbitrate(var other) -> other.write(out.putEnum(Kind.ARBITRATE));
      case Command.Ended(var member, var cause) ->
          member.write(out.putEnum(Kind.ENDED)).putText(cause);
      case Command.Departed(var member, var status) ->
          member.write(out.putEnum(Kind.DEPARTED)).putEnum(status);
      case Command.Fenced(long index) -> out.putEnum(Kind.FENCED).putLong(index);
      case Command.Reconfigure(var cause, var changes) ->
          out.putEnum(Kind.RECONFIGURE).putEnum(cause).putTexts(changes);
      case Command.StepDone(long step, var report, var error) ->
          out.putEnum(Kind.STEP_DONE).putLong(step).putTexts(report).putText(error);
      case Command.StepTimedOut(long step) -> out.putEnum(Kind.STEP_TIMED_OUT).putLong(step);
      case Command.Join(int pe, var attemptId, var host, var address, var report) ->
          out.putEnum(Kind.JOIN)
              .putInt(pe)
              .putText(attemptId)
              .putText(host)
              .putText(address)
              .putTexts(report);
      case Command.Withdraw(var attemptId) -> out.putEnum(Kind.WITHDRAW).putText(attemptId);
      case Command.Vote(var topic, var voters, var value) ->
          MemberId.writeAll(voters, out.putEnum(Kind.VOTE).putText(topic)).putText(value);
      case Command.Extended(byte[] bytes) -> out.putEnum(Kind.EXTENDED).putBytes(bytes);
      case Command.Update(byte[] bytes) -> out.putEnum(Kind.UPDATE).putBytes(bytes);
      case Command.Barrier() -> out.putEnum(Kind.BARRIER);
    }
  }

  static Command read(Decoder in) {
    return switch (in.getEnum(KINDS)) {
      case HEARTBEAT ->
          new Command.Heartbeat(in.getLong(), in.getLong(), in.getInt(), in.getLong());
      case SUSPECT -> new Command.Suspect(MemberId.readAll(in), MemberId.readAll(in));
      case ARBITRATE -> new Command.Arbitrate(MemberId.read(in));
      case ENDED -> new Command.Ended(MemberId.read(in), in.getText());
      case DEPARTED -> new Command.Departed(MemberId.read(in), in.getEnum(Member.Status.values()));
      case FENCED -> new Command.Fenced(in.getLong());
      case RECONFIGURE -> new Command.Reconfigure(in.getEnum(Cause.values()), in.getTexts());
      case STEP_DONE -> new Command.StepDone(in.getLong(), in.getTexts(), in.getText());
      case STEP_TIMED_OUT -> new Command.StepTimedOut(in.getLong());
      case JOIN ->
          new Command.Join(in.getInt(), in.getText(), in.getText(), in.getText(), in.getTexts());
      case WITHDRAW -> new Command.Withdraw(in.getText());
      case VOTE -> new Command.Vote(in.getText(), MemberId.readAll(in), in.getText());
      case EXTENDED -> new Command.Extended(in.getBytes());
      case UPDATE -> new Command.Update(in.getBytes());
      case BARRIER -> new Command.Barrier();
    };
  }
}
