package io.jshmem.names;

import io.jshmem.control.Command;
import io.jshmem.control.MemberId;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import java.util.Map;

/** What an entry of the log asks of the {@link NameTable}. A reply is an {@link Outcome}. */
sealed interface NameCommand {
  /**
   * Asks for an {@link NameOperation}.
   *
   * @param mapped for a creation, the members whose parts the sender zeroes, including itself
   */
  record Begin(NameOperation.Kind kind, Entry entry, long lockBytes, List<MemberId> mapped)
      implements NameCommand {}

  /** The sender has done its part in a stage of an operation, or could not. */
  record Report(long operation, NameOperation.Stage stage, Outcome outcome)
      implements NameCommand {}

  /**
   * An operation has been at one step for too long. It may stop waiting for the members that it
   * does not need, which may be paused.
   */
  record Overdue(long operation, long step) implements NameCommand {}

  /** The sender, which a creation has skipped for being slow, is responsive again. */
  record Resumed() implements NameCommand {}

  /** Changes nothing, and replies with the version. */
  record Read() implements NameCommand {}

  /** Asks for a range of fencing tokens. */
  record Tokens(long wallClockNanos) implements NameCommand {}

  /** Loads some objects of a store, in a job that starts. All arrays come before any lock. */
  record Load(List<Entry> entries, long lockBytes) implements NameCommand {}

  /** Ends the loading of a store. */
  record Loaded(long version, AbsentPes absences, long wallClockNanos) implements NameCommand {}

  /**
   * States which parts the sender has lost, in a job that starts; see {@link RecoveryPlan#report}.
   */
  record Lost(Map<String, String> report) implements NameCommand {}

  static NameCommand read(Decoder in) {
    int tag = in.getInt();
    return switch (tag) {
      case 0 ->
          new Begin(
              in.getEnum(NameOperation.Kind.values()),
              Entry.read(in),
              in.getLong(),
              MemberId.readAll(in));
      case 1 ->
          new Report(in.getLong(), in.getEnum(NameOperation.Stage.values()), Outcome.read(in));
      case 2 -> new Overdue(in.getLong(), in.getLong());
      case 3 -> new Resumed();
      case 4 -> new Read();
      case 5 -> new Tokens(in.getLong());
      case 6 -> new Load(in.getAll(() -> Entry.read(in)), in.getLong());
      case 7 -> new Loaded(in.getLong(), AbsentPes.read(in), in.getLong());
      case 8 -> new Lost(in.getTexts());
      default -> throw new IllegalArgumentException("no command of names has the tag " + tag);
    };
  }

  default Command toCommand() {
    Encoder out = new Encoder();
    switch (this) {
      case Begin(var kind, var entry, long lockBytes, var mapped) ->
          MemberId.writeAll(mapped, entry.write(out.putInt(0).putEnum(kind)).putLong(lockBytes));
      case Report(long operation, var stage, var outcome) ->
          outcome.write(out.putInt(1).putLong(operation).putEnum(stage));
      case Overdue(long operation, long step) -> out.putInt(2).putLong(operation).putLong(step);
      case Resumed() -> out.putInt(3);
      case Read() -> out.putInt(4);
      case Tokens(long clock) -> out.putInt(5).putLong(clock);
      case Load(var entries, long lockBytes) ->
          out.putInt(6).putAll(entries, entry -> entry.write(out)).putLong(lockBytes);
      case Loaded(long version, var absences, long clock) ->
          absences.write(out.putInt(7).putLong(version)).putLong(clock);
      case Lost(var report) -> out.putInt(8).putTexts(report);
    }
    return new Command.Extended(out.toBytes());
  }
}
