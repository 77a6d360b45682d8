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
 * Where the command line talks to a running PE: a few words at the start of its region. The command
 * reaches the region's file through {@code /proc/PID/fd}, which the kernel opens to the process's
 * owner alone. So nothing listens, and no file is left by a kill. Each kind of command has a
 * mailbox of its own, so that none waits behind a {@code set}. One command at a time holds the lock
 * of a mailbox, which is a word here because the file's file system may have no locks.
 */
public final class AdminMailbox {
  /** How much of the region it needs mapped. */
  public static final long BYTES = 64 * 1024;

  /** The longest name of a job, in chars. Whatever they are, the identity has room for them. */
  public static final int LONGEST_NAME = 1000;

  /** The first word of a question for all PEs' status, and the option for the form. */
  public static final String TOP = "top";

  public static final String JSON = "json";

  /** The first word of a question whose others are NAME=VALUE. */
  public static final String SET = "set";

  /** The first word of a question whose other is the number of a PE. */
  public static final String EVICT = "evict";

  /** The kinds of command, with where each has its words, its question and a page of its answer. */
  public enum Command {
    TOP(1088, 1536, 2048, 32_768, BYTES),
    SET(1152, 8192, 16_384, 16_384, 24_576),
    EVICT(1216, 1280, 1536, 24_576, 32_768);

    private final long words;
    private final long question;
    private final long questionEnd;
    private final long page;
    private final long pageEnd;

    Command(long words, long question, long questionEnd, long page, long pageEnd) {
      this.words = words;
      this.question = question;
      this.questionEnd = questionEnd;
      this.page = page;
      this.pageEnd = pageEnd;
    }
  }

  /**
   * Who sits here.
   *
   * @param id tells jobs of one name apart
   */
  public record JobIdentity(String id, String name, int pe, int size) {}

  /** A command, and the number that its answer must carry. */
  public record Question(long number, List<String> words) {}

  /** A command's output if it was done, and else the reason why not. */
  public record Answer(boolean done, String text) {}

  private static final VarHandle LONG = JAVA_LONG.varHandle();

  /** Stands in {@link #STATE} while the PE answers; it changes with the layout below. */
  private static final long OPEN = 0x336b736564L;

  private static final long STATE = 1024;

  // Among a command's words.
  private static final long ASKED = 0;
  private static final long ANSWERED = 8;
  private static final long OUTCOME = 16;

  /** The process of the command that holds the lock, or 0. */
  private static final long OWNER = 24;

  // Like a question and a page, it is a length and then text.
  private static final long PLATE = 2048;
  private static final long PLATE_END = 8192;

  /** No argument of a command line can hold it. */
  private static final String SEPARATOR = "\0";

  private static final String MORE = "more";

  // The outcomes.
  private static final long REFUSED = 0;
  private static final long DONE = 1;
  private static final long TO_BE_CONTINUED = 2;

  private final MemorySegment region;
  private final Command command;
  private String unread = "";

  /** Takes the start of a PE's region. One thread at a time uses the result. */
  public AdminMailbox(MemorySegment region, Command command) {
    this.region = region;
    this.command = command;
  }

  /** For the PE: starts to take questions. */
  public static void open(MemorySegment region, JobIdentity identity) {
    write(
        region,
        PLATE,
        PLATE_END,
        String.join(SEPARATOR, identity.id, "" + identity.pe, "" + identity.size, identity.name));
    LONG.setRelease(region, STATE, OPEN);
  }

  /** For the PE: takes no more. */
  public static void close(MemorySegment region) {
    LONG.setRelease(region, STATE, 0L);
  }

  /** For the PE: returns the question that waits for {@link #answer}. */
  public Optional<Question> question() {
    long number = load(ASKED);
    if (number == load(ANSWERED)) {
      return Optional.empty();
    }
    Question question =
        new Question(
            number,
            List.of(read(region, command.question, command.questionEnd).split(SEPARATOR, -1)));
    if (question.words.equals(List.of(MORE))) {
      answer(question, true, unread);
      return Optional.empty();
    }
    return Optional.of(question);
  }

  /** For the PE. A long text goes page by page. */
  public void answer(Question question, boolean done, String text) {
    int pageChars = (int) (command.pageEnd - command.page) / 4;
    int cut =
        text.length() <= pageChars
            ? text.length()
            : pageChars - (Character.isLowSurrogate(text.charAt(pageChars)) ? 1 : 0);
    unread = text.substring(cut);
    write(region, command.page, command.pageEnd, text.substring(0, cut));
    region.set(
        JAVA_LONG,
        command.words + OUTCOME,
        !done ? REFUSED : unread.isEmpty() ? DONE : TO_BE_CONTINUED);
    LONG.setRelease(region, command.words + ANSWERED, question.number);
  }

  /** For the command: returns who sits here, if anybody does. */
  public static Optional<JobIdentity> identity(MemorySegment region) {
    if (!isOpen(region)) {
      return Optional.empty();
    }
    String[] fields = read(region, PLATE, PLATE_END).split(SEPARATOR, 4);
    return Optional.of(
        new JobIdentity(
            fields[0], fields[3], Integer.parseInt(fields[1]), Integer.parseInt(fields[2])));
  }

  /** For the command: takes the lock, unless it is with a process that still uses it. */
  public boolean tryLock(LongPredicate isUser) {
    long owner = load(OWNER);
    long self = ProcessHandle.current().pid();
    return (owner == 0 || owner == self || !isUser.test(owner))
        && LONG.compareAndSet(region, command.words + OWNER, owner, self);
  }

  /** For the command that holds the lock. */
  public void unlock() {
    LONG.setRelease(region, command.words + OWNER, 0L);
  }

  /** For the command: returns the answer, or nothing if the PE has gone or waiting is of no use. */
  public Optional<Answer> ask(List<String> words, BooleanSupplier isWorthWaiting) {
    StringBuilder text = new StringBuilder();
    for (List<String> next = words; ; next = List.of(MORE)) {
      write(region, command.question, command.questionEnd, String.join(SEPARATOR, next));
      long number = load(ASKED) + 1;
      LONG.setRelease(region, command.words + ASKED, number);
      while (load(ANSWERED) != number) {
        if ((!isOpen(region) || !isWorthWaiting.getAsBoolean()) && load(ANSWERED) != number) {
          return Optional.empty();
        }
        LockSupport.parkNanos(2_000_000);
      }
      text.append(read(region, command.page, command.pageEnd));
      if (load(OUTCOME) != TO_BE_CONTINUED) {
        return Optional.of(new Answer(load(OUTCOME) == DONE, text.toString()));
      }
    }
  }

  private long load(long word) {
    return (long) LONG.getAcquire(region, command.words + word);
  }

  private static boolean isOpen(MemorySegment region) {
    return (long) LONG.getAcquire(region, STATE) == OPEN;
  }

  private static void write(MemorySegment region, long start, long end, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > end - start - Long.BYTES) {
      throw new IllegalArgumentException(
          "a command may have "
              + (end - start - Long.BYTES)
              + " bytes, and this has "
              + bytes.length);
    }
    region.set(JAVA_LONG, start, bytes.length);
    MemorySegment.copy(bytes, 0, region, JAVA_BYTE, start + Long.BYTES, bytes.length);
  }

  private static String read(MemorySegment region, long start, long end) {
    long length = Math.clamp(region.get(JAVA_LONG, start), 0, end - start - Long.BYTES);
    return new String(region.asSlice(start + Long.BYTES, length).toArray(JAVA_BYTE), UTF_8);
  }
}
