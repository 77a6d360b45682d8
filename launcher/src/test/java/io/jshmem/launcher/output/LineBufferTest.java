package io.jshmem.launcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class LineBufferTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final OutputSink sink = new OutputSink(out, () -> {});

  @Test
  void aLineIsHeldBackUntilItIsComplete() throws IOException {
    LineBuffer buffer = new LineBuffer(sink, "");
    buffer.write("one\ntw".getBytes(UTF_8));
    assertThat(out.toString(UTF_8)).isEqualTo("one\n");
    buffer.write('o');
    buffer.close();
    assertThat(out.toString(UTF_8)).isEqualTo("one\ntwo");
  }

  @Test
  void everyLineGetsTheTagEvenAnEmptyOne() throws IOException {
    new LineBuffer(sink, LineBuffer.tag(3)).write("a\n\nb\n".getBytes(UTF_8));
    assertThat(out.toString(UTF_8)).isEqualTo("[3] a\n[3] \n[3] b\n");
  }

  @Test
  void unfinishedLinesOfTwoPesStayApart() {
    for (int pe = 0; pe < 2; pe++) {
      try (LineBuffer buffer = new LineBuffer(sink, "")) {
        buffer.write('0' + pe);
      }
    }
    assertThat(out.toString(UTF_8)).isEqualTo("0\n1");
  }

  @Test
  void randomWritesOfSeveralPesComeOutAsEachOnesOwnLines() {
    Random random = new Random(16);
    List<LineBuffer> buffers =
        IntStream.range(0, 3).mapToObj(pe -> new LineBuffer(sink, pe + ":")).toList();
    List<StringBuilder> written = Stream.generate(StringBuilder::new).limit(3).toList();
    for (int write = 0; write < 3000; write++) {
      int pe = random.nextInt(3);
      String text =
          random
              .ints(random.nextInt(12), 0, 4)
              .mapToObj(n -> "abc\n".substring(n, n + 1))
              .collect(Collectors.joining());
      buffers.get(pe).write(("\n" + text + "\n").getBytes(UTF_8), 1, text.length());
      written.get(pe).append(text);
    }
    buffers.forEach(LineBuffer::close);
    for (int pe = 0; pe < 3; pe++) {
      String tag = pe + ":";
      assertThat(
              out.toString(UTF_8)
                  .lines()
                  .filter(line -> line.startsWith(tag))
                  .map(line -> line.substring(2))
                  .toList())
          .isEqualTo(written.get(pe).toString().lines().toList());
    }
  }
}
