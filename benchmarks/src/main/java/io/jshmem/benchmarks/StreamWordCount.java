package io.jshmem.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What examples/WordCount.java prints, from a parallel stream in one JVM. */
public final class StreamWordCount {
  private static final Pattern GAP = Pattern.compile("\\P{L}+");

  private StreamWordCount() {}

  public static void main(String[] args) throws IOException {
    try (Stream<String> lines = Files.lines(Path.of(args[0]))) {
      lines
          .parallel()
          .flatMap(GAP::splitAsStream)
          .filter(word -> !word.isEmpty())
          .map(word -> word.toLowerCase(Locale.ROOT))
          .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()))
          .entrySet()
          .stream()
          .sorted(
              Map.Entry.<String, Long>comparingByValue()
                  .reversed()
                  .thenComparing(Map.Entry.comparingByKey()))
          .limit(10)
          .forEach(tally -> System.out.println(tally.getValue() + " " + tally.getKey()));
    }
  }
}
