package io.jshmem.launcher.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/**
 * What the launcher, its agents and the PEs' processes send each other: a kind, a number and a
 * payload. A process talks to whoever started it over a Unix socket. An agent talks to the launcher
 * over ssh, and forwards its processes' messages unchanged.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and the receiver owns the bytes.
public record LauncherMessage(Kind kind, int number, byte[] payload) {
  /** The kinds of message. The number is that of a PE unless it says otherwise. */
  public enum Kind {
    /** A process's first message. */
    HELLO,
    /** The reply to {@link #HELLO}: the classes that may have the main method, one on each line. */
    START,
    /** A PE has started to wait for the others. */
    JOINING,
    /** The job goes on if PEs fail. */
    FAULT_TOLERANT,
    /** The path of a file that must not outlive the job. */
    TEMPORARY_FILE,
    /** A PE has called {@code globalExit}. The number is the status. */
    GLOBAL_EXIT,
    /** A PE has failed, with the text for the user. */
    FAILED,
    /** Like {@link #FAILED}, because another PE is gone. That one may yet report the real cause. */
    PEER_FAILED,
    /** The report of a deadlock, which ends even a job that survives failures. */
    DEADLOCK,
    /** What a PE waited for when its process was told to end. */
    WAITS,
    /** The connection to a PE's host is lost, with the text for the user. */
    HOST_LOST,
    /** The resource limits that may have made a process fail. */
    LIMITS,
    /** A PE that is a thread has ended, with its status as text. */
    THREAD_ENDED,
    /** The last message about a process, from whoever started it, with its status as text. */
    PROCESS_ENDED,

    /** To an agent, first: the host's name as the user gave it. */
    HOST_NAME,
    /** The reply to {@link #HOST_NAME}: an address and a free port of that host, or nothing. */
    ADDRESS,
    /** To an agent: the PEs to start. */
    LAUNCH,
    /** From an agent: standard output. */
    OUT,
    /** From an agent: standard error. */
    ERR,

    /** From PE 0 to its agent: it is about to wait for up to this number of bytes of input. */
    READING,
    /** From that agent: read up to this number of bytes of input. */
    INPUT_REQUEST,
    /** The reply to {@link #INPUT_REQUEST}, which is empty at the end of the input. */
    INPUT,
    /** From PE 0: how many bytes of input can be read at once? The reply has the same kind. */
    AVAILABLE
  }

  /** The name of the Unix socket in the job's folder. */
  public static final String SOCKET = "control";

  /** The size of a message with no payload. */
  public static final int HEADER_BYTES = 3 * Integer.BYTES;

  public LauncherMessage(Kind kind, int number, String text) {
    this(kind, number, text.getBytes(UTF_8));
  }

  public LauncherMessage(Kind kind, int number) {
    this(kind, number, new byte[0]);
  }

  public String text() {
    return new String(payload, UTF_8);
  }

  @SuppressWarnings("EnumOrdinal") // Both ends are of one release.
  public byte[] encode() {
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + payload.length);
    return bytes.putInt(kind.ordinal()).putInt(number).putInt(payload.length).put(payload).array();
  }

  /** Writes the whole message, also to a non-blocking channel. */
  public void writeTo(SocketChannel channel) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(encode());
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  /** Blocks for the next message, and throws an {@link EOFException} if the sender is gone. */
  public static LauncherMessage readFrom(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    int kind = in.readInt();
    if (kind < 0 || kind >= Kind.values().length) {
      throw corrupted();
    }
    return new LauncherMessage(Kind.values()[kind], in.readInt(), readBytes(in));
  }

  public static LauncherMessage readFrom(SocketChannel channel) throws IOException {
    return readFrom(Channels.newInputStream(channel));
  }

  /** Reads a length, and that many bytes. */
  public static byte[] readBytes(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      throw corrupted();
    }
    // Not readFully, for which a corrupt length would be allocated at once.
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }

  private static IOException corrupted() {
    return new StreamCorruptedException("something else writes to the agent's output");
  }
}
