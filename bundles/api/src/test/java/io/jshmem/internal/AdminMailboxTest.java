package io.jshmem.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.internal.AdminMailbox.JobIdentity;
import io.jshmem.internal.AdminMailbox.Kind;
import io.jshmem.internal.AdminMailbox.Response;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The PE's side runs inside the client's wait, so that one thread plays both. */
@Timeout(20)
final class AdminMailboxTest {
  private static final JobIdentity IDENTITY = new JobIdentity("5c0ffee1", "shop", 1, 3);

  private final MemorySegment region = Arena.ofAuto().allocate(AdminMailbox.BYTES, Long.BYTES);
  private final List<List<String>> received = new ArrayList<>();

  @Test
  void theIdentityIsThereOnlyWhileTheMailboxesAreOpen() {
    assertThat(AdminMailbox.identity(region)).isEmpty();
    AdminMailbox.open(region, IDENTITY);
    assertThat(AdminMailbox.identity(region)).contains(IDENTITY);
    AdminMailbox.close(region);
    assertThat(AdminMailbox.identity(region)).isEmpty();
  }

  @Test
  void theLongestNameFitsWhateverItsLetters() {
    JobIdentity identity =
        new JobIdentity(
            "id", "\0" + "\u20ac".repeat(AdminMailbox.LONGEST_NAME - 1), 16_383, 16_384);
    AdminMailbox.open(region, identity);
    assertThat(AdminMailbox.identity(region)).contains(identity);
  }

  @Test
  void aRequestArrivesOnceWithAllItsWords() {
    List<String> words = List.of("set", "a=b c\n", "");
    assertThat(call(Kind.SET, words, true, "done")).contains(new Response(true, "done"));
    assertThat(received).containsExactly(words);
    assertThat(new AdminMailbox(region, Kind.SET).poll()).isEmpty();
  }

  @Test
  void aRefusalCarriesItsReason() {
    assertThat(call(Kind.EVICT, List.of("evict", "9"), false, "no PE 9"))
        .contains(new Response(false, "no PE 9"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\u20ac", "\uD83D\uDE00", "a\uD83D\uDE00"})
  void aLongResponseComesInPagesThatSplitNoCharacter(String letters) {
    String text = "x" + letters.repeat(20_000);
    assertThat(call(Kind.TOP, List.of("top"), true, text)).contains(new Response(true, text));
    assertThat(received).hasSize(1);
  }

  @Test
  void aRequestThatDoesNotFitIsRefusedBeforeItIsSent() {
    assertThatThrownBy(() -> call(Kind.SET, List.of("x".repeat(9000)), true, ""))
        .hasMessage("a command may have 8184 bytes, and this has 9000");
    assertThat(new AdminMailbox(region, Kind.SET).poll()).isEmpty();
  }

  @Test
  void fullMailboxesOverwriteNeitherEachOtherNorTheIdentity() {
    AdminMailbox.open(region, IDENTITY);
    Map<Kind, String> requests =
        Map.of(Kind.TOP, "t".repeat(504), Kind.SET, "s".repeat(8184), Kind.EVICT, "e".repeat(248));
    requests.forEach(
        (kind, word) ->
            assertThat(new AdminMailbox(region, kind).call(List.of(word), () -> false)).isEmpty());
    requests.forEach(
        (kind, word) -> {
          AdminMailbox pe = new AdminMailbox(region, kind);
          AdminMailbox.Request request = pe.poll().orElseThrow();
          assertThat(request.words()).containsExactly(word);
          pe.respond(request, true, "\u20ac".repeat(20_000));
        });
    assertThat(AdminMailbox.identity(region)).contains(IDENTITY);
  }

  @Test
  void aClientStopsWaitingForAPeThatHasClosed() {
    assertThat(new AdminMailbox(region, Kind.TOP).call(List.of("top"), () -> true)).isEmpty();
  }

  @Test
  void aLateResponseToAClientThatGaveUpIsNotTakenByTheNext() {
    AdminMailbox.open(region, IDENTITY);
    AdminMailbox pe = new AdminMailbox(region, Kind.TOP);
    AdminMailbox client = new AdminMailbox(region, Kind.TOP);
    assertThat(client.call(List.of("old"), () -> false)).isEmpty();
    Deque<AdminMailbox.Request> late = new ArrayDeque<>(List.of(pe.poll().orElseThrow()));
    BooleanSupplier serve =
        () -> {
          AdminMailbox.Request request = late.isEmpty() ? pe.poll().orElseThrow() : late.pop();
          pe.respond(request, true, request.words().getFirst());
          return true;
        };
    assertThat(client.call(List.of("new"), serve)).contains(new Response(true, "new"));
  }

  @Test
  void theLockOfALiveClientHoldsAndThatOfADeadOneIsTakenOver() {
    AdminMailbox mailbox = new AdminMailbox(region, Kind.SET);
    assertThat(mailbox.tryLock(_ -> true)).isTrue();
    long self = ProcessHandle.current().pid();
    region
        .elements(ValueLayout.JAVA_LONG)
        .filter(word -> word.get(ValueLayout.JAVA_LONG, 0) == self)
        .forEach(word -> word.set(ValueLayout.JAVA_LONG, 0, self + 1));
    assertThat(mailbox.tryLock(owner -> owner == self + 1)).isFalse();
    assertThat(new AdminMailbox(region, Kind.TOP).tryLock(_ -> true)).isTrue();
    assertThat(mailbox.tryLock(_ -> false)).isTrue();
  }

  private Optional<Response> call(Kind kind, List<String> words, boolean succeeds, String text) {
    AdminMailbox.open(region, IDENTITY);
    AdminMailbox pe = new AdminMailbox(region, kind);
    BooleanSupplier serve =
        () -> {
          pe.poll()
              .ifPresent(
                  request -> {
                    received.add(request.words());
                    pe.respond(request, succeeds, text);
                  });
          return true;
        };
    return new AdminMailbox(region, kind).call(words, serve);
  }
}
