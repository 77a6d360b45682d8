package io.jshmem.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;

/**
 * A request and response buffer at the start of a PE's region, through which the command line (the
 * client) talks to the running PE. The client opens the region's file through {@code /proc/PID/fd},
 * which only the process's owner may do. So no port is open, and a kill leaves no file.
 *
 * <p>Each {@link Kind} has its own mailbox, so that {@code top} never waits behind a {@code set}.
 * One client at a time holds a mailbox's lock, which is a word in the region because the file
 * system may have no locks.
 */
public final class AdminMailbox {
  /** How much of the region must be mapped. */
  public static final long BYTES = 64 * 1024;

  /** The longest job name, in chars, for which the identity always has room. */
  public static final int LONGEST_NAME = 1000;

  /** The first word of a request for every PE's status. {@link #JSON} may follow. */
  public static final String TOP = "top";

  public static final String JSON = "json";

  /** The first word of a request whose other words are NAME=VALUE. */
  public static final String SET = "set";

  /** The first word of a request whose second word is a PE's number. */
  public static final String EVICT = "evict";

  /** The first word of a request whose second word is the absolute path of a new file. */
  public static final String BACKUP = "backup";

  /** The mailboxes, with the offsets of each one's header, request and page of response. */
  public enum Kind {
    TOP(1088, 1536, 2048, 32_768, BYTES),
    SET(1152, 8192, 16_384, 16_384, 24_576),
    EVICT(1216, 1280, 1536, 24_576, 26_112),
    BACKUP(1248, 26_112, 30_336, 30_336, 32_768);

    private final long header;
    private final long request;
    private final long requestEnd;
    private final long page;
    private final long pageEnd;

    Kind(long header, long request, long requestEnd, long page, long pageEnd) {
      this.header = header;
      this.request = request;
      this.requestEnd = requestEnd;
      this.page = page;
      this.pageEnd = pageEnd;
    }
  }

  /**
   * The PE that owns the region, and its job.
   *
   * @param id tells jobs of one name apart
   */
  public record JobIdentity(String id, String name, int pe, int size) {}

  /** A command's words, and the sequence number that its response must carry. */
  public record Request(long number, List<String> words) {}

  /** A command's output if it succeeded, and otherwise the reason. */
  public record Response(boolean succeeded, String text) {}

  private static final VarHandle LONG = JAVA_LONG.varHandle();

  /** The value of {@link #STATE} while the PE takes requests. Change it with the layout. */
  private static final long OPEN = 0x346b736564L;

  private static final long STATE = 1024;

  // Offsets within a mailbox's header.
  private static final long REQUESTED = 0;
  private static final long RESPONDED = 8;
  private static final long OUTCOME = 16;

  /** The process id of the client that holds the lock, or 0. */
  private static final long OWNER = 24;

  // The identity, a request and a page are each a length followed by UTF-8.
  private static final long IDENTITY = 2048;
  private static final long IDENTITY_END = 8192;

  /** No argument of a command line can hold it. */
  private static final String SEPARATOR = "\0";

  private static final String MORE = "more";

  // The outcomes.
  private static final long REFUSED = 0;
  private static final long DONE = 1;
  private static final long TO_BE_CONTINUED = 2;

  private final MemorySegment region;
  private final Kind kind;
  private String unread = "";

  /** Wraps the start of a PE's region, for one thread at a time. */
  public AdminMailbox(MemorySegment region, Kind kind) {
    this.region = region;
    this.kind = kind;
  }

  /** For the PE: starts to take requests. */
  public static void open(MemorySegment region, JobIdentity identity) {
    String text =
        String.join(SEPARATOR, identity.id, "" + identity.pe, "" + identity.size, identity.name);
    write(region, IDENTITY, IDENTITY_END, text);
    LONG.setRelease(region, STATE, OPEN);
  }

  /** For the PE: takes no more. */
  public static void close(MemorySegment region) {
    LONG.setRelease(region, STATE, 0L);
  }

  /** For the PE: returns the request that awaits {@link #respond}, if there is one. */
  public Optional<Request> poll() {
    long number = load(REQUESTED);
    if (number == load(RESPONDED)) {
      return Optional.empty();
    }
    Request request =
        new Request(
            number, List.of(read(region, kind.request, kind.requestEnd).split(SEPARATOR, -1)));
    if (request.words.equals(List.of(MORE))) {
      respond(request, true, unread);
      return Optional.empty();
    }
    return Optional.of(request);
  }

  /** For the PE: responds. The client fetches a long text page by page, through {@link #poll}. */
  public void respond(Request request, boolean succeeded, String text) {
    int pageChars = (int) (kind.pageEnd - kind.page) / 4;
    int cut =
        text.length() <= pageChars
            ? text.length()
            : pageChars - (Character.isLowSurrogate(text.charAt(pageChars)) ? 1 : 0);
    unread = text.substring(cut);
    write(region, kind.page, kind.pageEnd, text.substring(0, cut));
    long outcome = !succeeded ? REFUSED : unread.isEmpty() ? DONE : TO_BE_CONTINUED;
    region.set(JAVA_LONG, kind.header + OUTCOME, outcome);
    LONG.setRelease(region, kind.header + RESPONDED, request.number);
  }

  /** For the client: returns the PE's identity, unless the mailboxes are closed. */
  public static Optional<JobIdentity> identity(MemorySegment region) {
    if (!isOpen(region)) {
      return Optional.empty();
    }
    String[] fields = read(region, IDENTITY, IDENTITY_END).split(SEPARATOR, 4);
    return Optional.of(
        new JobIdentity(
            fields[0], fields[3], Integer.parseInt(fields[1]), Integer.parseInt(fields[2])));
  }

  /** For the client: takes the lock, unless another client that is still alive holds it. */
  public boolean tryLock(LongPredicate isAlive) {
    long owner = load(OWNER);
    long self = ProcessHandle.current().pid();
    return (owner == 0 || owner == self || !isAlive.test(owner))
        && LONG.compareAndSet(region, kind.header + OWNER, owner, self);
  }

  /** For the client: releases the lock. */
  public void unlock() {
    LONG.setRelease(region, kind.header + OWNER, 0L);
  }

  /**
   * For the client: sends a request and waits for the response. Returns nothing if the PE closes
   * its mailboxes or {@code keepWaiting} turns false.
   */
  public Optional<Response> call(List<String> words, BooleanSupplier keepWaiting) {
    StringBuilder text = new StringBuilder();
    for (List<String> next = words; ; next = List.of(MORE)) {
      write(region, kind.request, kind.requestEnd, String.join(SEPARATOR, next));
      long number = load(REQUESTED) + 1;
      LONG.setRelease(region, kind.header + REQUESTED, number);
      while (load(RESPONDED) != number) {
        if ((!isOpen(region) || !keepWaiting.getAsBoolean()) && load(RESPONDED) != number) {
          return Optional.empty();
        }
        LockSupport.parkNanos(2_000_000);
      }
      text.append(read(region, kind.page, kind.pageEnd));
      if (load(OUTCOME) != TO_BE_CONTINUED) {
        return Optional.of(new Response(load(OUTCOME) == DONE, text.toString()));
      }
    }
  }

  private long load(long word) {
    return (long) LONG.getAcquire(region, kind.header + word);
  }

  private static boolean isOpen(MemorySegment region) {
    return (long) LONG.getAcquire(region, STATE) == OPEN;
  }

  private static void write(MemorySegment region, long start, long end, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > end - start - Long.BYTES) {
      throw new IllegalArgumentException(
          "a command may have %s bytes, and this has %s"
              .formatted(end - start - Long.BYTES, bytes.length));
    }
    region.set(JAVA_LONG, start, bytes.length);
    MemorySegment.copy(bytes, 0, region, JAVA_BYTE, start + Long.BYTES, bytes.length);
  }

  private static String read(MemorySegment region, long start, long end) {
    long length = Math.clamp(region.get(JAVA_LONG, start), 0, end - start - Long.BYTES);
    return new String(region.asSlice(start + Long.BYTES, length).toArray(JAVA_BYTE), UTF_8);
  }
}
