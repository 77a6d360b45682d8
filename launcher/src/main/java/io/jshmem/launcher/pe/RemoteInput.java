package io.jshmem.launcher.pe;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/**
 * The standard input of PE 0 on another host than the launcher's. The bytes come through a pipe,
 * but only on request, so that what the program does not read stays for the next reader.
 */
public final class RemoteInput extends InputStream {
  /** The system property that says that PE 0 has to ask for its input. */
  public static final String PROPERTY = "io.jshmem.remote-input";

  private final InputStream pipe = new FileInputStream(FileDescriptor.in);
  private final LauncherLink link;

  private RemoteInput(LauncherLink link) {
    this.link = link;
  }

  static void install(LauncherLink link) {
    System.setIn(new BufferedInputStream(new RemoteInput(link)));
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (length > 0 && pipe.available() == 0) {
      link.send(new LauncherMessage(Kind.READING, length));
    }
    return pipe.read(bytes, offset, length);
  }

  @Override
  public int available() throws IOException {
    int here = pipe.available();
    return here > 0 ? here : link.availableInput();
  }

  @Override
  public void close() throws IOException {
    pipe.close();
  }
}
