package io.jshmem.launcher.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

final class OutputSinkTest {
  private int breaks;

  @Test
  void aFullDiskIsAFaultThatIsReportedOnce() {
    assertThat(writeTwice("No space left on device").fault()).isPresent();
    assertThat(breaks).isOne();
  }

  @Test
  void aReaderThatWentAwayEndsTheOutputButIsNoFault() {
    assertThat(writeTwice("Broken pipe").fault()).isEmpty();
    assertThat(breaks).isOne();
  }

  private OutputSink writeTwice(String error) {
    OutputStream failing =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            throw new IOException(error);
          }
        };
    OutputSink sink = new OutputSink(failing, () -> breaks++);
    sink.write(this, new byte[] {'\n'}, 1);
    sink.write(this, new byte[] {'\n'}, 1);
    return sink;
  }
}
