package io.jshmem.management;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.internal.AdminMailbox;
import io.jshmem.runtime.route.TrafficCounters;
import io.jshmem.runtime.wait.WaitEngine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.felix.utils.json.JSONParser;
import org.junit.jupiter.api.Test;

/** The output of {@code top}, as text and as JSON. */
final class TopTest {
  private static final String HOSTILE = "a\"b\\c\n\r\t\u001b[2J\u009b\0</script>%s%n é😀";
  private static final AdminMailbox.JobIdentity JOB = job("rates");
  private static final PeStatus WAITING =
      status(
          List.of(link(0, "shm"), link(2, "tcp")),
          new WaitEngine.WaitInfo("main", 1.23456, "a barrier"));

  @Test
  void theTextHasALineForEachPeTransportAndWait() {
    assertThat(TopText.of(JOB, List.of(new StatusReply.Unavailable(0, "does not answer"), WAITING)))
        .isEqualTo(
            """
        Job "rates" (c0ffee00), 2 PEs
        PE 0  does not answer
        PE 1  waiting  pid 4711  spml=shm  atomic=hardware  swaps 8  failovers 9
          shm to PE 0: 1 puts of 2 bytes, 3 gets of 4096 bytes (4.0k), 5 atomics
          tcp to PE 2: 1 puts of 2 bytes, 3 gets of 4096 bytes (4.0k), 5 atomics
          "main" has waited 1.2 s for a barrier
        """);
  }

  @Test
  void theTextSumsThePeersOfATransportAndListsThemAsRanges() {
    List<PeStatus.Link> links =
        IntStream.of(0, 2, 3, 4, 7, 8, 10).mapToObj(pe -> link(pe, "tcp")).toList();
    assertThat(TopText.of(JOB, List.of(status(links))))
        .contains("PE 1  running", "tcp to PE 0, 2-4, 7-8, 10: 7 puts of 14 bytes");
  }

  @Test
  void noControlCharacterInANameReachesTheTerminal() {
    PeStatus status = status(List.of(), new WaitEngine.WaitInfo(HOSTILE, 1, "a barrier"));
    for (String output :
        List.of(
            TopText.of(job(HOSTILE), List.of(status)), TopJson.of(job(HOSTILE), List.of(status)))) {
      assertThat(output.lines())
          .hasSizeLessThan(4)
          .allMatch(line -> line.chars().noneMatch(Character::isISOControl));
    }
  }

  @Test
  void theJsonHasEveryValue() {
    assertThat(TopJson.of(JOB, List.of(new StatusReply.Unavailable(0, "is gone"), WAITING)))
        .endsWith("}\n")
        .isEqualToIgnoringWhitespace(
            """
        {"id": "c0ffee00", "name": "rates", "pes": [
          {"pe": 0, "state": "is gone"},
          {"pe": 1, "state": "waiting", "pid": 4711, "spml": "shm", "atomic": "hardware",
           "swaps": 8, "failovers": 9,
           "routes": [
             {"pe": 0, "transport": "shm",
              "puts": 1, "bytesPut": 2, "gets": 3, "bytesGot": 4096, "atomics": 5},
             {"pe": 2, "transport": "tcp",
              "puts": 1, "bytesPut": 2, "gets": 3, "bytesGot": 4096, "atomics": 5}],
           "waits": [{"thread": "main", "seconds": 1.235, "for": "a barrier"}]}]}
        """);
  }

  @Test
  void theJsonHasExactlyTheFieldsThatTheManualLists() throws IOException {
    Path manual =
        Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .map(folder -> folder.resolve("docs/operating.md"))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow();
    // The sentence that introduces the JSON, and the table after it.
    String section =
        matches("(?s)`top --json` prints(.*?\\|)\n\n", Files.readString(manual)).getFirst();
    assertThat(matches("\"(\\w+)\":", TopJson.of(JOB, List.of(WAITING))))
        .hasSameElementsAs(matches("`(\\w+)`", section));
  }

  @Test
  void aHostileNameSurvivesAJsonParser() {
    assertThat(new JSONParser(TopJson.of(job(HOSTILE), List.of())).getParsed())
        .containsEntry("name", HOSTILE);
  }

  @Test
  void aStatusSurvivesItsCodec() {
    for (PeStatus status :
        List.of(
            WAITING,
            new PeStatus(
                16_383,
                true,
                false,
                Long.MAX_VALUE,
                "",
                "",
                0,
                -1,
                List.of(),
                List.of(new WaitEngine.WaitInfo(HOSTILE, 1e-9, HOSTILE))))) {
      assertThat(PeStatus.read(new Decoder(status.write(new Encoder()).toBytes())))
          .isEqualTo(status);
    }
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static AdminMailbox.JobIdentity job(String name) {
    return new AdminMailbox.JobIdentity("c0ffee00", name, 0, 3);
  }

  private static PeStatus status(List<PeStatus.Link> links, WaitEngine.WaitInfo... waits) {
    return new PeStatus(1, false, true, 4711, "shm", "hardware", 8, 9, links, List.of(waits));
  }

  private static PeStatus.Link link(int pe, String transport) {
    return new PeStatus.Link(pe, transport, new TrafficCounters.Counts(1, 2, 3, 4096, 5));
  }
}
