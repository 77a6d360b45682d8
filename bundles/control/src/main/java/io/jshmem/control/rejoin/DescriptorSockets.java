package io.jshmem.control.rejoin;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jshmem.runtime.memory.Descriptors;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.OptionalInt;

/**
 * Passes open files between processes of one user, which the JDK cannot. The sockets are abstract
 * Unix ones, so they leave no file behind, and none of these calls waits.
 */
final class DescriptorSockets {
  private static final int AF_UNIX = 1;
  private static final int SOCK_STREAM = 1;
  private static final int NONBLOCK_CLOEXEC = 0x80800;
  private static final int SOL_SOCKET = 1;
  private static final int SCM_RIGHTS = 1;
  private static final int SO_PEERCRED = 17;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;
  private static final int BACKLOG = 4096;

  // Of struct msghdr and struct cmsghdr, with 64-bit pointers.
  private static final long MESSAGE_BYTES = 56;
  private static final long VECTOR = 16;
  private static final long VECTOR_LENGTH = 24;
  private static final long CONTROL = 32;
  private static final long CONTROL_LENGTH = 40;
  private static final long CONTROL_DATA = 16;
  private static final long CONTROL_BYTES = CONTROL_DATA + Integer.BYTES;

  private static final MethodHandle SOCKET =
      Descriptors.link("socket", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
  private static final MethodHandle BIND =
      Descriptors.link("bind", JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_INT);
  private static final MethodHandle CONNECT =
      Descriptors.link("connect", JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_INT);
  private static final MethodHandle LISTEN =
      Descriptors.link("listen", JAVA_INT, JAVA_INT, JAVA_INT);
  private static final MethodHandle ACCEPT =
      Descriptors.link("accept4", JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
  private static final MethodHandle OPTION =
      Descriptors.link("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG);
  private static final MethodHandle SEND =
      Descriptors.link("sendmsg", JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT);
  private static final MethodHandle RECEIVE =
      Descriptors.link("recvmsg", JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT);
  private static final MethodHandle USER = Descriptors.link("geteuid", JAVA_INT);

  private DescriptorSockets() {}

  static OptionalInt listen(String name) {
    int socket = socket();
    return keepIf(socket, address(BIND, socket, name) && call(LISTEN, socket, BACKLOG) == 0);
  }

  /** Connects, if a process of this user listens under that name in this network namespace. */
  static OptionalInt connect(String name) {
    int socket = socket();
    return keepIf(socket, address(CONNECT, socket, name) && isOwnUser(socket));
  }

  /** Returns the next connection from a process of this user, if one is waiting. */
  static OptionalInt accept(int listener) {
    while (true) {
      int next = call(ACCEPT, listener, 0L, 0L, NONBLOCK_CLOEXEC);
      if (next < 0) {
        return OptionalInt.empty();
      }
      if (keepIf(next, isOwnUser(next)).isPresent()) {
        return OptionalInt.of(next);
      }
    }
  }

  /**
   * Sends a descriptor. A failure is ignored, because a receiver that has gone no longer needs it.
   */
  static void send(int connection, int descriptor) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment control = arena.allocate(CONTROL_BYTES, Long.BYTES);
      control.set(JAVA_LONG, 0, CONTROL_BYTES);
      control.set(JAVA_INT, Long.BYTES, SOL_SOCKET);
      control.set(JAVA_INT, Long.BYTES + Integer.BYTES, SCM_RIGHTS);
      control.set(JAVA_INT, CONTROL_DATA, descriptor);
      call(SEND, connection, message(arena, control).address(), MSG_NOSIGNAL);
    }
  }

  /** Returns the next descriptor that has arrived. */
  static OptionalInt receive(int connection) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment control = arena.allocate(CONTROL_BYTES, Long.BYTES);
      MemorySegment message = message(arena, control);
      return call(RECEIVE, connection, message.address(), MSG_CMSG_CLOEXEC) > 0
              && control.get(JAVA_LONG, 0) == CONTROL_BYTES
          ? OptionalInt.of(control.get(JAVA_INT, CONTROL_DATA))
          : OptionalInt.empty();
    }
  }

  /** Builds a msghdr with one byte of data, without which no descriptor is sent. */
  private static MemorySegment message(Arena arena, MemorySegment control) {
    MemorySegment message = arena.allocate(MESSAGE_BYTES, Long.BYTES);
    message.set(
        JAVA_LONG, VECTOR, arena.allocateFrom(JAVA_LONG, arena.allocate(1).address(), 1).address());
    message.set(JAVA_LONG, VECTOR_LENGTH, 1);
    message.set(JAVA_LONG, CONTROL, control.address());
    message.set(JAVA_LONG, CONTROL_LENGTH, control.byteSize());
    return message;
  }

  private static boolean address(MethodHandle use, int socket, String name) {
    try (Arena arena = Arena.ofConfined()) {
      // The family, a zero that makes the name abstract, and the name.
      MemorySegment address = arena.allocate(Short.BYTES + 1L + name.length(), Short.BYTES);
      address.set(JAVA_SHORT, 0, (short) AF_UNIX);
      address.asSlice(Short.BYTES + 1L).copyFrom(MemorySegment.ofArray(name.getBytes(US_ASCII)));
      return call(use, socket, address.address(), (int) address.byteSize()) == 0;
    }
  }

  private static boolean isOwnUser(int connection) {
    try (Arena arena = Arena.ofConfined()) {
      // A process id, a user and a group.
      MemorySegment peer = arena.allocate(JAVA_INT, 3);
      MemorySegment length = arena.allocateFrom(JAVA_INT, (int) peer.byteSize());
      return call(OPTION, connection, SOL_SOCKET, SO_PEERCRED, peer.address(), length.address())
              == 0
          && peer.getAtIndex(JAVA_INT, 1) == call(USER);
    }
  }

  private static int socket() {
    return call(SOCKET, AF_UNIX, SOCK_STREAM | NONBLOCK_CLOEXEC, 0);
  }

  private static OptionalInt keepIf(int socket, boolean isGood) {
    if (!isGood) {
      Descriptors.close(socket);
    }
    return isGood ? OptionalInt.of(socket) : OptionalInt.empty();
  }

  private static int call(MethodHandle function, Object... arguments) {
    return (int) Descriptors.call(function, arguments);
  }
}
