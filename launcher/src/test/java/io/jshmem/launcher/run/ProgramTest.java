package io.jshmem.launcher.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ProgramTest {
  @TempDir Path folder;

  @Test
  void aClassIsLookedForInTheCurrentFolderByDefault() throws IOException {
    Program program = new Program("com.example.Main", Optional.empty());
    assertThat(program.classPath(folder)).isEqualTo(".");
    assertThat(program.prepare(folder, "")).containsExactly("com.example.Main");
  }

  @Test
  void aJarComesFirstOnTheClassPathAndNamesItsMainClass() throws IOException {
    String jar = jar("my app.JAR", "com.example.Main ");
    Program program = new Program(jar, Optional.of("more"));
    assertThat(program.classPath(folder)).isEqualTo(jar + ":more");
    assertThat(program.prepare(folder, "")).containsExactly("com.example.Main");
  }

  @Test
  void aJarWithoutAMainClassOrWithAColonInItsPathIsRefused() throws IOException {
    Program library = new Program(jar("library.jar", ""), Optional.empty());
    assertThatThrownBy(() -> library.prepare(folder, "")).hasMessageContaining("has no Main-Class");
    String colon = jar("a:b.jar", "Main");
    assertThatThrownBy(() -> new Program(colon, Optional.empty()))
        .hasMessageContaining("because of the ':'");
  }

  @Test
  void aWildcardStandsForTheJarsOfItsFolder() throws IOException {
    String jar = jar("a.jar", "");
    Files.createFile(folder.resolve("notes.txt"));
    assertThat(new Program("Main", Optional.of("first:" + folder + "/*")).classPath(folder))
        .isEqualTo("first:" + jar);
  }

  @Test
  void aSourceFileMayHaveAnyNameAPackageOtherFilesAndAByteOrderMark() throws IOException {
    Path sources = Files.createDirectories(folder.resolve("a b/demo"));
    Files.writeString(
        sources.resolve("Six.java"), "package demo; class Six { static int six = 6; }");
    Path main =
        Files.writeString(
            sources.resolve("start.java"),
            "\uFEFFpackage demo;\r\nrecord First() {}\r\npublic class App { int x = Six.six; }");
    assertThat(new Program(main.toString(), Optional.empty()).prepare(folder, ""))
        .containsExactly("demo.First", "demo.App");
    assertThat(folder.resolve("demo/Six.class")).exists();
  }

  private String jar(String name, String mainClass) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    if (!mainClass.isEmpty()) {
      manifest.getMainAttributes().putValue("Main-Class", mainClass);
    }
    new JarOutputStream(Files.newOutputStream(folder.resolve(name)), manifest).close();
    return folder.resolve(name).toString();
  }
}
