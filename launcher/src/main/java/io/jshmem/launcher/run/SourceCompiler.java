package io.jshmem.launcher.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles a source program once for all PEs, with the files beside it that it uses, as {@code
 * java} would.
 */
final class SourceCompiler {
  /** The names of the file's top-level classes, and the files that were read, that one first. */
  record Compilation(List<String> mainClasses, List<Path> sources) {}

  private SourceCompiler() {}

  static Compilation compile(Path file, String classPath, Path classes, List<String> moreOptions)
      throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new LaunchException(
          "running a source file needs a full JDK, and "
              + System.getProperty("java.home")
              + " has no compiler");
    }
    List<JavaFileObject> sources = List.of(new Source(file));
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8)) {
      CompilationUnitTree unit =
          ((JavacTask)
                  compiler.getTask(
                      Writer.nullWriter(), files, null, List.of("-proc:none"), null, sources))
              .parse()
              .iterator()
              .next();
      String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(sourceRoot(file, prefix)));
      String out = classes.toString();
      List<String> options =
          new ArrayList<>(
              List.of(
                  "-proc:none", "-g", "-nowarn", "-Xprefer:source", "-d", out, "-cp", classPath));
      // Each concatenation would otherwise cost every PE milliseconds at its first use.
      options.add("-XDstringConcat=inline");
      options.addAll(moreOptions);
      JavacTask task = (JavacTask) compiler.getTask(errors, files, null, options, null, sources);
      List<Path> read = new ArrayList<>();
      task.addTaskListener(
          new TaskListener() {
            @Override
            public void started(TaskEvent event) {
              if (event.getKind() == TaskEvent.Kind.PARSE) {
                read.add(
                    read.isEmpty()
                        ? file.toAbsolutePath()
                        : Path.of(event.getSourceFile().toUri()));
              }
            }
          });
      if (!task.call()) {
        String hint =
            errors.toString().contains(Program.VECTOR_API + " is not visible")
                ? "\nFor the Vector API, name %s in %s too, if only in a comment"
                    .formatted(Program.VECTOR_API, file)
                : "";
        throw new CompileException(
            file + " does not compile:\n" + errors.toString().stripTrailing() + hint);
      }
      return new Compilation(
          unit.getTypeDecls().stream()
              .filter(ClassTree.class::isInstance)
              .map(type -> prefix + ((ClassTree) type).getSimpleName())
              .toList(),
          read);
    }
  }

  private static Path sourceRoot(Path file, String packagePrefix) {
    Path folder = requireNonNull(file.toAbsolutePath().normalize().getParent());
    Path packageFolders = Path.of(packagePrefix.replace('.', File.separatorChar));
    return !packagePrefix.isEmpty() && folder.endsWith(packageFolders)
        ? folder.resolve("../".repeat(packageFolders.getNameCount())).normalize()
        : folder;
  }

  /** A file whose name need not be its class's, and which may start with a byte-order mark. */
  private static final class Source extends SimpleJavaFileObject {
    private final Path file;

    Source(Path file) {
      super(file.toUri(), Kind.SOURCE);
      this.file = file;
    }

    @Override
    public String getName() {
      return file.toString();
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE
          && !simpleName.equals("module-info")
          && !simpleName.equals("package-info");
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      try {
        return Files.readString(file).replaceFirst("^\\uFEFF", "");
      } catch (IOException e) {
        throw new LaunchException("cannot read " + file + " as UTF-8: " + e, e);
      }
    }
  }
}
