package io.jshmem.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.ShmemException;
import io.jshmem.spi.support.Encoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LogEntryTest {
  private static final MemberId ONE = new MemberId(3, 7);
  private static final MemberId OTHER = new MemberId(0, 0);
  private static final Map<String, String> TEXTS = Map.of("", "ü\0", "long", "x".repeat(1_000));
  private static final List<Command> COMMANDS =
      List.of(
          new Command.Heartbeat(Long.MIN_VALUE, 6, 2, 7),
          new Command.Update(new byte[] {3}),
          new Command.Barrier(),
          new Command.Suspect(List.of(ONE, OTHER), List.of(OTHER)),
          new Command.Arbitrate(ONE),
          new Command.Ended(ONE, "has ended"),
          new Command.Departed(ONE, Member.Status.GONE),
          new Command.Fenced(9),
          new Command.Reconfigure(Cause.BUNDLES, TEXTS),
          new Command.StepDone(4, TEXTS, "no"),
          new Command.StepTimedOut(4),
          new Command.Join(2, "attemptId", "host", "address", TEXTS),
          new Command.Withdraw("attemptId"),
          new Command.Vote("topic", List.of(ONE), "value"),
          new Command.Extended(new byte[] {1, -2}));

  @Test
  void everyKindOfCommandIsReadAsItWasWritten() {
    for (Command command : COMMANDS) {
      LogEntry entry = new LogEntry(new RequestId(ONE, 5), List.of(1L, 4L), command);
      LogEntry read = LogEntry.decode(entry.encode());

      assertThat(read).usingRecursiveComparison().isEqualTo(entry);
      assertThat(read.command()).hasSameClassAs(command);
    }
    assertThat(COMMANDS.stream().<Class<?>>map(Command::getClass))
        .containsExactlyInAnyOrderElementsOf(kindsOf(Command.class).toList());
  }

  @Test
  void equalMapsGiveEqualBytes() {
    Map<String, String> backwards = new LinkedHashMap<>(Map.of("b", "2"));
    backwards.put("a", "1");
    Map<String, String> forwards = new LinkedHashMap<>(Map.of("a", "1"));
    forwards.put("b", "2");

    assertThat(new Encoder().putTexts(backwards).toBytes())
        .isEqualTo(new Encoder().putTexts(forwards).toBytes());
  }

  @Test
  void anotherVersionIsRefusedWithTheCure() {
    byte[] bytes = new Encoder().putInt(LogEntry.VERSION + 1).toBytes();

    assertThatThrownBy(() -> LogEntry.decode(bytes))
        .isInstanceOf(ShmemException.class)
        .hasMessageContaining("run the same jshmem on every PE");
  }

  private static Stream<Class<?>> kindsOf(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(LogEntryTest::kindsOf)
        : Stream.of(type);
  }
}
