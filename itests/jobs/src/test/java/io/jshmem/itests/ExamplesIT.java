package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples, run by the commands that their comments give. */
final class ExamplesIT {
  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource("sizes")
  void wordCountEqualsTrSortAndUniq(int pes) throws IOException {
    // Ties, no newline at the end, an empty file, and words so long that they span several PEs'
    // shares.
    String tricky =
        Files.writeString(
                folder.resolve("tricky"),
                ("Zz".repeat(40) + "-it's 4x4\r\n").repeat(3) + "q".repeat(900))
            .toString();
    String empty = Files.createFile(folder.resolve("empty")).toString();
    for (String[] files :
        List.of(new String[] {"LICENSE", "pom.xml", empty}, new String[] {tricky})) {
      String expected =
          Command.of(files)
              .within(
                  "sh",
                  "-c",
                  "cat \"$@\" | tr -cs A-Za-z '\\n' | tr A-Z a-z | grep . | sort | uniq -c | sort -k1,1nr -k2 | head | awk '{print $1, $2}'",
                  "-")
              .env("LC_ALL", "C")
              .finish()
              .good();
      assertThat(example(pes, "WordCount", files)).isEqualTo(expected).isNotEmpty();
    }
  }

  @Test
  void wordCountReadsUtf8WhateverTheLocale() throws IOException {
    Path text =
        Files.writeString(folder.resolve("text"), "\uFEFFÉté été—ÉTÉ «мир» МИР 世界。世界、𐐀𐐨 𐐨𐐨");
    assertThat(
            Command.jshmem("run", "-n", "5", "examples/WordCount.java", text.toString())
                .env("LC_ALL", "C")
                .finish()
                .good())
        .isEqualTo("3 été\n2 мир\n2 世界\n2 𐐨𐐨\n");
  }

  @Test
  void heatChecksItselfAndDrawsThePlate() throws IOException {
    Path picture = folder.resolve("heat.png");
    assertThat(example(3, "Heat", picture.toString(), "64", "200")).startsWith("heat ok");
    assertThat(ImageIO.read(picture.toFile()).getRGB(22, 26))
        .isNotEqualTo(ImageIO.read(picture.toFile()).getRGB(0, 0));
  }

  @Test
  void theOthersCheckThemselves() {
    assertThat(example(3, "BucketSort", "50000")).startsWith("sort ok: 150000 keys");
    assertThat(example(3, "Gups", "50000")).startsWith("gups ok");
    assertThat(example(3, "Workers", "100000")).isEqualTo("workers ok: 9592 primes below 100000\n");
    assertThat(example(4, "Hello")).isEqualTo("4 PEs, sum 6\n");
  }

  @Test
  void theGraphExamplesReadAnEdgeListAsItIsSaved() throws IOException {
    String edges =
        Files.writeString(
                folder.resolve("edges"),
                "\uFEFF# a ring, and one more\r\n0 1\r\n 1\t2 \r\n\r\n2,0\r\n4 2 # unreached")
            .toString();
    assertThat(example(2, "BreadthFirstSearch", edges)).startsWith("search ok: 3 levels");
    assertThat(example(2, "PageRank", edges)).startsWith("pagerank ok: vertex 2 leads");
    assertThat(example(2, "ConjugateGradients", "20")).startsWith("gradients ok");
  }

  @Test
  void survivorsGoOnWithTheLockOfTheDead() {
    assertThat(
            Command.jshmem(
                    "run", "-n", "3", "-p", "job.on-failure=continue", "examples/Survivors.java")
                .finish()
                .out())
        .isEqualTo("2 PEs go on; 1 found the lock's holder dead\n");
  }

  static Stream<Integer> sizes() {
    return Command.ifThoroughAlso(Stream.of(4), Stream.of(1, 7));
  }

  private static String example(int pes, String name, String... arguments) {
    return Command.jshmem(
            Stream.concat(
                    Stream.of("run", "-n", Integer.toString(pes), "examples/" + name + ".java"),
                    Stream.of(arguments))
                .toArray(String[]::new))
        .finish()
        .good();
  }
}
