import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.Shmem;
import io.jshmem.SymmetricBytes;
import io.jshmem.SymmetricLongs;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Prints the ten most frequent words of UTF-8 files: jshmem run -n 4 WordCount.java FILE... */
public final class WordCount {
  private static final long PIECE_BYTES = 8 << 20;

  private record Tally(long count, String word) {}

  private final Shmem shmem;

  // A hash table with a part on each PE. A key says where its word is in that PE's text.
  private final SymmetricLongs keys;
  private final SymmetricLongs counts;
  private final SymmetricBytes text;
  private final SymmetricLongs textUsed;

  private WordCount(Shmem shmem, long inputBytes) {
    this.shmem = shmem;
    textUsed = shmem.heap().longs(1);
    long slots = Math.min(shmem.heap().available() / 40, inputBytes + 1);
    keys = shmem.heap().longs(slots);
    counts = shmem.heap().longs(slots);
    text =
        shmem
            .heap()
            .bytes(
                Math.min(
                    Math.min(shmem.heap().available(), 1L << 32), 2 * inputBytes * shmem.nPes()));
  }

  public static void main(String[] args) throws IOException {
    List<MemorySegment> files = new ArrayList<>();
    for (String name : args) {
      if (!Files.isRegularFile(Path.of(name))) {
        throw new IOException(name + " is not a regular file");
      }
      try (FileChannel file = FileChannel.open(Path.of(name))) {
        files.add(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), Arena.global()));
      }
    }
    try (Shmem shmem = Shmem.init()) {
      WordCount table =
          new WordCount(shmem, files.stream().mapToLong(MemorySegment::byteSize).sum());
      files.forEach(table::countShare);
      shmem.barrierAll();
      table.printTopTen();
    }
  }

  /** Counts every N-th piece of a file, each first by itself so that a word is added only once. */
  private void countShare(MemorySegment file) {
    long size = Math.min(PIECE_BYTES, file.byteSize() / shmem.nPes() + 1);
    for (long at = shmem.myPe() * size; at < file.byteSize(); at += shmem.nPes() * size) {
      long start = cut(file, at);
      String piece =
          new String(file.asSlice(start, cut(file, at + size) - start).toArray(JAVA_BYTE), UTF_8)
              + " ";
      Map<String, long[]> words = new HashMap<>();
      for (int i = 0, first = 0; i < piece.length(); ) {
        int character = piece.codePointAt(i);
        int next = i + Character.charCount(character);
        if (!Character.isLetter(character)) {
          if (i > first) {
            words
                .computeIfAbsent(
                    piece.substring(first, i).toLowerCase(Locale.ROOT), _ -> new long[1])[0]++;
          }
          first = next;
        }
        i = next;
      }
      words.forEach((word, count) -> add(word, count[0]));
    }
  }

  /** Moves a cut on to an ASCII character that is no letter, so that it splits no word. */
  private static long cut(MemorySegment file, long at) {
    long end = Math.min(at, file.byteSize());
    while (end > 0
        && end < file.byteSize()
        && (file.get(JAVA_BYTE, end) < 0 || Character.isLetter(file.get(JAVA_BYTE, end)))) {
      end++;
    }
    return end;
  }

  private void add(String word, long count) {
    long hash = (word.hashCode() * 0x9E3779B97F4A7C15L) >>> 1;
    int pe = (int) ((hash >>> 40) % shmem.nPes());
    for (long probe = 0; probe < keys.length(); probe++) {
      long slot = (hash % keys.length() + probe) % keys.length();
      long key = keys.at(pe).atomicFetch(slot);
      if (key == 0) {
        long mine = store(pe, word.getBytes(UTF_8));
        long winner = keys.at(pe).compareSwap(slot, 0, mine);
        key = winner == 0 ? mine : winner;
      }
      if (wordOf(pe, key).equals(word)) {
        counts.at(pe).add(slot, count);
        return;
      }
    }
    throw new IllegalStateException("too many different words; raise memheap.size");
  }

  private long store(int pe, byte[] word) {
    long offset = textUsed.at(pe).fetchAdd(0, word.length);
    if (offset + word.length > text.length()) {
      throw new IllegalStateException("too many different words; raise memheap.size");
    }
    text.at(pe).put(offset, word, 0, word.length);
    shmem.fence(); // Whoever sees the key must find the word.
    return offset << 32 | word.length;
  }

  private String wordOf(int pe, long key) {
    byte[] word = new byte[(int) key];
    text.at(pe).get(key >>> 32, word, 0, word.length);
    return new String(word, UTF_8);
  }

  /** A word lives on one PE, so the job's top ten are among the PEs' own. */
  private void printTopTen() {
    String own =
        topTen(
            LongStream.range(0, keys.length())
                .filter(slot -> keys.local().get(slot) != 0)
                .mapToObj(
                    slot ->
                        new Tally(
                            counts.local().get(slot),
                            wordOf(shmem.myPe(), keys.local().get(slot)))));
    String all = new String(shmem.world().collectUneven(own.getBytes(UTF_8)), UTF_8);
    if (shmem.myPe() == 0) {
      Stream<Tally> tallies =
          all.lines()
              .map(line -> line.split(" ", 2))
              .map(sides -> new Tally(Long.parseLong(sides[0]), sides[1]));
      System.out.writeBytes(topTen(tallies).getBytes(UTF_8));
    }
  }

  private static String topTen(Stream<Tally> tallies) {
    return tallies
        .sorted(Comparator.comparingLong(Tally::count).reversed().thenComparing(Tally::word))
        .limit(10)
        .map(tally -> tally.count() + " " + tally.word() + "\n")
        .collect(Collectors.joining());
  }
}
