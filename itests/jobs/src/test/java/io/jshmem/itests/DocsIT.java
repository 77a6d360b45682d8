package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The manual against the product. */
final class DocsIT {
  @Test
  void theConfigurationPageHasEveryParameterAsItIsDeclared() throws IOException {
    String page = read("docs/configuration.md");
    List<String> declared =
        Pattern.compile("(?m)^  (\\S+) = .*\\n +\\[(\\w+), default: (.*?)\\] (.*)$")
            .matcher(Command.jshmem("info").finish().good())
            .results()
            .map(
                found ->
                    "| `%s` | %s | %s | %s |"
                        .formatted(found.group(1), found.group(2), found.group(3), found.group(4)))
            .toList();
    assertThat(
            page.substring(page.indexOf("## Parameters"))
                .lines()
                .filter(line -> line.startsWith("| `")))
        .isNotEmpty()
        .containsExactlyElementsOf(declared);
  }

  @Test
  void everyTestThatTheSpecificationPageNamesExists() throws IOException, ClassNotFoundException {
    List<MatchResult> named =
        Pattern.compile("`(\\w+(Scenarios|IT))\\.(\\w+)` \\|")
            .matcher(read("docs/openshmem.md"))
            .results()
            .toList();
    assertThat(named).isNotEmpty();
    for (MatchResult test : named) {
      Class<?> suite =
          Class.forName(
              "io.jshmem.itests."
                  + (test.group(2).equals("IT") ? "" : "scenarios.")
                  + test.group(1).replace("Types", "Longs"));
      assertThat(suite).hasDeclaredMethods(test.group(3));
    }
  }

  @Test
  void theReadmesProgramIsTheExampleThatIsRun() throws IOException {
    assertThat(read("README.md")).contains(read("examples/Hello.java"));
  }

  @Test
  void everyLinkLeadsToAFileAndItsHeading() throws IOException {
    for (Path page : Snippet.pages()) {
      for (MatchResult link :
          Pattern.compile("]\\((?!https:)([^)#]*)#?([^)]*)\\)")
              .matcher(Files.readString(page))
              .results()
              .toList()) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        assertThat(target).as("%s in %s", link.group(), page).exists();
        if (!link.group(2).isEmpty()) {
          assertThat(
                  Files.readAllLines(target).stream()
                      .filter(line -> line.startsWith("#"))
                      .map(
                          heading ->
                              heading
                                  .toLowerCase(Locale.ROOT)
                                  .replaceAll("^#+ |[^\\w -]", "")
                                  .replace(' ', '-')))
              .as("%s in %s", link.group(), page)
              .contains(link.group(2));
        }
      }
    }
  }

  private static String read(String name) throws IOException {
    return Files.readString(Command.CHECKOUT.resolve(name));
  }
}
