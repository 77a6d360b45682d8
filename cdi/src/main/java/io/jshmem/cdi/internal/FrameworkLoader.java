package io.jshmem.cdi.internal;

import static java.util.Objects.requireNonNull;

import io.jshmem.Shmem;
import io.jshmem.launcher.embed.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Loads an application's OSGi framework, so that it can stop when the application's own loader
 * refuses every class. Payara closes that one before it tells CDI of a failed deployment. Only the
 * API is shared with the application, and all that it needs is loaded in advance.
 */
final class FrameworkLoader extends URLClassLoader {
  private static final Pattern API = Pattern.compile("io\\.jshmem\\.(internal\\.)?[\\w$]+");
  private static final String FRAMEWORK = "io.jshmem.cdi.internal.PrivateFramework";
  private static final ClassLoader APPLICATION = FrameworkLoader.class.getClassLoader();

  static {
    registerAsParallelCapable();
  }

  FrameworkLoader() throws IOException, ClassNotFoundException {
    super(
        "jshmem",
        new URL[] {
          rootOf(FRAMEWORK),
          rootOf("io.jshmem.launcher.embed.EmbeddedFelix"),
          rootOf("org.apache.felix.framework.Felix")
        },
        getPlatformClassLoader());
    List<String> inUseAtTheEnd = new ArrayList<>(apiClasses());
    for (Class<?> type :
        List.of(ApplicationPe.class, ApplicationHost.class, FrameworkLoader.class, Folders.class)) {
      inUseAtTheEnd.add(type.getName());
    }
    for (String name : inUseAtTheEnd) {
      preload(name);
    }
  }

  /** Returns a {@link PrivateFramework}, which has not started. */
  EmbeddedFramework newFramework() throws ReflectiveOperationException {
    return (EmbeddedFramework) loadClass(FRAMEWORK).getConstructor().newInstance();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // Not by loadClass: the JVM finds a class that it knows without asking the loader.
    return API.matcher(name).matches() || name.equals(EmbeddedFramework.class.getName())
        ? Class.forName(name, false, APPLICATION)
        : super.loadClass(name, resolve);
  }

  /** Delegates Hazelcast's resources, by which the launcher finds Hazelcast's jar. */
  @Override
  public @Nullable URL findResource(String name) {
    return name.startsWith("com/hazelcast/")
        ? APPLICATION.getResource(name)
        : super.findResource(name);
  }

  /** Makes the application's loader load a class, and each class that it refers to. */
  private static void preload(String name) throws IOException, ClassNotFoundException {
    Class.forName(name, false, APPLICATION);
    try (InputStream bytes = requireNonNull(APPLICATION.getResourceAsStream(fileOf(name)))) {
      for (PoolEntry entry : ClassFile.of().parse(bytes.readAllBytes()).constantPool()) {
        if (entry instanceof ClassEntry used) {
          Class.forName(used.asInternalName().replace('/', '.'), false, APPLICATION);
        }
      }
    }
  }

  private static List<String> apiClasses() throws IOException {
    JarURLConnection connection =
        (JarURLConnection) resourceOf(Shmem.class.getName()).openConnection();
    // A cached archive would stay open after the undeployment.
    connection.setUseCaches(false);
    try (JarFile jar = connection.getJarFile()) {
      return jar.stream()
          .map(JarEntry::getName)
          .filter(file -> file.endsWith(".class"))
          .map(file -> file.substring(0, file.lastIndexOf('.')).replace('/', '.'))
          .filter(API.asMatchPredicate())
          .toList();
    }
  }

  /** Returns the archive or the folder that has a class. */
  private static URL rootOf(String name) throws IOException {
    String url = resourceOf(name).toString();
    return URI.create(url.substring(0, url.length() - fileOf(name).length())).toURL();
  }

  private static URL resourceOf(String name) {
    return requireNonNull(APPLICATION.getResource(fileOf(name)), name);
  }

  private static String fileOf(String name) {
    return name.replace('.', '/') + ".class";
  }
}
