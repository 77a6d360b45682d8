package io.jshmem.launcher.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class OutputForwarderTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final LineBuffer lines = new LineBuffer(new OutputSink(out, () -> {}), "");

  @Test
  void aChildThatNeverStopsWritingIsNotWaitedForAndNothingOfThePeIsLost()
      throws InterruptedException {
    String own = "the PE's line\n".repeat(4000);
    new OutputForwarder(pipeWithEndlessWriter(own), lines).drain();
    assertThat(out.toString(UTF_8)).startsWith(own);
  }

  @Test
  void theTailHasTheLastOutput() throws InterruptedException {
    String text = "first\n" + "x".repeat(100_000) + "last words";
    OutputForwarder forwarder =
        new OutputForwarder(new ByteArrayInputStream(text.getBytes(UTF_8)), lines);
    forwarder.drain();
    assertThat(forwarder.tail()).endsWith("xlast words").doesNotContain("first");
    assertThat(out.toString(UTF_8)).isEqualTo(text);
  }

  /** Gives the text in small pieces, and then empty lines forever. */
  private static InputStream pipeWithEndlessWriter(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new InputStream() {
      private int next;

      @Override
      public int read() {
        return next < bytes.length ? bytes[next++] : '\n';
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return super.read(into, offset, Math.min(length, 1000));
      }

      @Override
      public int available() {
        return bytes.length - next + 100;
      }
    };
  }
}
