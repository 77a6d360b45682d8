package io.jshmem.launcher.pe;

import io.jshmem.launcher.output.LineBuffer;
import io.jshmem.launcher.output.OutputSink;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives PEs that share a JVM the standard streams that processes would have: whole lines, and input
 * for PE 0 alone.
 */
final class PeStreams {
  private PeStreams() {}

  /** Replaces the three streams, and returns the buffers, which must be closed at the end. */
  static List<LineBuffer> install(int pes, boolean tagged) {
    List<LineBuffer> out = buffers(pes, tagged, new OutputSink(FileDescriptor.out, () -> {}));
    List<LineBuffer> err = buffers(pes, tagged, new OutputSink(FileDescriptor.err, () -> {}));
    System.setOut(new PrintStream(new CallersOutput(out), true, System.out.charset()));
    System.setErr(new PrintStream(new CallersOutput(err), true, System.err.charset()));
    System.setIn(new CallersInput(System.in));
    return Stream.concat(out.stream(), err.stream()).toList();
  }

  /** One for each PE, and a last for threads that belong to none. */
  private static List<LineBuffer> buffers(int pes, boolean tagged, OutputSink sink) {
    return IntStream.rangeClosed(0, pes)
        .mapToObj(pe -> new LineBuffer(sink, tagged && pe < pes ? LineBuffer.tag(pe) : ""))
        .toList();
  }

  private static final class CallersOutput extends OutputStream {
    private final List<LineBuffer> buffers;

    CallersOutput(List<LineBuffer> buffers) {
      this.buffers = buffers;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      buffers
          .get(ThreadPe.current().map(ThreadPe::number).orElse(buffers.size() - 1))
          .write(bytes, offset, length);
    }
  }

  private static final class CallersInput extends InputStream {
    private final InputStream real;

    CallersInput(InputStream real) {
      this.real = real;
    }

    @Override
    public int read() throws IOException {
      return stream().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return stream().read(bytes, offset, length);
    }

    @Override
    public int available() throws IOException {
      return stream().available();
    }

    private InputStream stream() {
      return ThreadPe.current().map(ThreadPe::number).orElse(0) == 0 ? real : nullInputStream();
    }
  }
}
