package io.jshmem.names.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.names.AbsentPes;
import io.jshmem.names.Entry;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** The records of a journal; docs/store-format.md has the format. */
final class JournalRecords {
  static final char CREATED = '+';
  static final char REMOVED = '-';
  static final char LOST = '?';
  static final char RESET = '=';
  static final char JOB = 'N';
  static final char ABSENCES = 'A';

  private static final int FIXED_BYTES = 2 * Short.BYTES + Entry.FIELD_BYTES + Integer.BYTES;

  /** The least that a disk writes in one piece. */
  private static final int SECTOR = 512;

  /**
   * The result of replaying records.
   *
   * @param entries in the order of their creation
   * @param lost the serials of the arrays, removed ones too, whose part on this PE is lost
   * @param job the name of the job, or empty
   * @param version the highest of any record
   * @param end where the first incomplete or damaged record starts
   */
  record Replay(
      List<Entry> entries,
      Set<Long> lost,
      String job,
      AbsentPes absences,
      long version,
      int count,
      int end) {}

  private JournalRecords() {}

  /** Returns a record. That of a removal has its own version in place of the entry's serial. */
  static byte[] of(char kind, Entry entry) {
    byte[] name = entry.name().getBytes(UTF_8);
    ByteBuffer out =
        ByteBuffer.allocate(FIXED_BYTES + name.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putChar(kind)
            .putShort((short) name.length)
            .put(entry.fields())
            .put(name);
    return out.putInt(checksum(out.array(), 0, out.position())).array();
  }

  static byte[] ofJob(String name) {
    return of(JOB, Entry.named(name));
  }

  static byte[] of(AbsentPes absences) {
    return of(
        ABSENCES,
        Entry.named(
            absences.since().entrySet().stream()
                .map(absence -> absence.getKey() + ":" + absence.getValue())
                .collect(Collectors.joining(" "))));
  }

  /** Returns the records that create these entries. */
  static byte[] of(List<Entry> entries, Set<Long> lost, String job, AbsentPes absences) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    if (!job.isEmpty()) {
      out.writeBytes(ofJob(job));
    }
    if (absences.isKnown()) {
      out.writeBytes(of(absences));
    }
    for (Entry entry : entries) {
      out.writeBytes(of(CREATED, entry));
      if (lost.contains(entry.serial())) {
        out.writeBytes(of(LOST, entry));
      }
    }
    return out.toByteArray();
  }

  /** Replays the records up to the first that is not sound. */
  static Replay replay(byte[] bytes, int start) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    Set<Long> lost = new HashSet<>();
    String job = "";
    AbsentPes absences = AbsentPes.UNKNOWN;
    long version = 0;
    int count = 0;
    int at = start;
    for (; isSound(bytes, at); at += length(bytes, at), count++) {
      Entry entry = entryAt(bytes, at);
      switch (numbers(bytes).getChar(at)) {
        case CREATED -> entries.put(entry.name(), entry);
        case REMOVED -> entries.remove(entry.name());
        case LOST -> lost.add(entry.serial());
        case RESET -> lost.remove(entry.serial());
        case ABSENCES -> absences = absencesIn(entry.name());
        default -> job = entry.name();
      }
      version = Math.max(version, entry.serial());
    }
    return new Replay(List.copyOf(entries.values()), lost, job, absences, version, count, at);
  }

  /**
   * Replays every sound record of a damaged journal. If an array's removal is lost, a later array
   * that overlaps it wins.
   */
  static Replay salvage(byte[] bytes, int start) {
    ByteArrayOutputStream sound = new ByteArrayOutputStream();
    for (OptionalInt at = nextSound(bytes, start); at.isPresent(); ) {
      int length = length(bytes, at.getAsInt());
      sound.write(bytes, at.getAsInt(), length);
      at = nextSound(bytes, at.getAsInt() + length);
    }
    Replay all = replay(sound.toByteArray(), 0);
    NavigableMap<Long, Long> taken = new TreeMap<>();
    List<Entry> entries =
        all.entries().stream()
            .sorted(Comparator.comparingLong(Entry::serial).reversed())
            .filter(entry -> entry.isLock() || take(taken, entry))
            .toList()
            .reversed();
    return new Replay(
        entries, all.lost(), all.job(), AbsentPes.UNKNOWN, all.version(), all.count(), start);
  }

  /**
   * Returns whether a crash explains the bytes from the first bad record on. A kill cuts the last
   * record short, and a power cut leaves zeros up to the end of a sector. Neither changes a byte.
   */
  static boolean isTorn(byte[] bytes, int end) {
    int next = nextSound(bytes, end).orElse(bytes.length);
    if (next == bytes.length
        && (next - end < FIXED_BYTES || next - end < length(bytes, end))
        && !isSoundButForItsLength(bytes, end)) {
      return true;
    }
    for (int from = end, to; from < next; from = to) {
      to = Math.min(bytes.length, (from / SECTOR + 1) * SECTOR);
      // A checksum may end in a zero byte by chance.
      if (to <= next
          && (from == end || to - from >= Integer.BYTES || to < bytes.length)
          && IntStream.range(from, to).allMatch(at -> bytes[at] == 0)) {
        return true;
      }
    }
    return false;
  }

  static int checksum(byte[] bytes, int from, int to) {
    CRC32C sum = new CRC32C();
    sum.update(bytes, from, to - from);
    return (int) sum.getValue();
  }

  private static AbsentPes absencesIn(String text) {
    SortedMap<Integer, Long> since = new TreeMap<>();
    Arrays.stream(text.split(" ", -1))
        .filter(absence -> !absence.isEmpty())
        .map(absence -> absence.split(":", -1))
        .forEach(absence -> since.put(Integer.valueOf(absence[0]), Long.valueOf(absence[1])));
    return new AbsentPes(true, since);
  }

  /** Detects a last record whose length field is damaged, which would otherwise seem cut short. */
  private static boolean isSoundButForItsLength(byte[] bytes, int at) {
    byte[] record = Arrays.copyOfRange(bytes, at, bytes.length);
    if (record.length >= FIXED_BYTES) {
      numbers(record).putShort(Short.BYTES, (short) (record.length - FIXED_BYTES));
    }
    return isSound(record, 0);
  }

  private static boolean take(NavigableMap<Long, Long> taken, Entry array) {
    long end = array.offset() + array.footprint(0);
    Map.Entry<Long, Long> before = taken.lowerEntry(end);
    return (before == null || before.getValue() <= array.offset())
        && taken.put(array.offset(), end) == null;
  }

  private static OptionalInt nextSound(byte[] bytes, int from) {
    return IntStream.range(from, bytes.length).filter(at -> isSound(bytes, at)).findFirst();
  }

  private static boolean isSound(byte[] bytes, int at) {
    if (bytes.length - at < FIXED_BYTES) {
      return false;
    }
    int sum = at + length(bytes, at) - Integer.BYTES;
    return switch (numbers(bytes).getChar(at)) {
      case CREATED, REMOVED, LOST, RESET, JOB, ABSENCES ->
          bytes.length - at >= length(bytes, at)
              && numbers(bytes).getInt(sum) == checksum(bytes, at, sum)
              && isWellFormed(bytes, at);
      default -> false;
    };
  }

  /** A record with the right checksum is still damaged if no release could have written it. */
  private static boolean isWellFormed(byte[] bytes, int at) {
    try {
      Entry entry = entryAt(bytes, at);
      return numbers(bytes).getChar(at) != ABSENCES || absencesIn(entry.name()).isKnown();
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      return false;
    }
  }

  private static Entry entryAt(byte[] bytes, int at) {
    int fields = at + 2 * Short.BYTES;
    int name = fields + Entry.FIELD_BYTES;
    return Entry.of(
        new String(bytes, name, length(bytes, at) - FIXED_BYTES, UTF_8),
        Arrays.copyOfRange(bytes, fields, name));
  }

  private static int length(byte[] bytes, int at) {
    return FIXED_BYTES + numbers(bytes).getChar(at + Short.BYTES);
  }

  private static ByteBuffer numbers(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
