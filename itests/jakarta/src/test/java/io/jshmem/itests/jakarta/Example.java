package io.jshmem.itests.jakarta;

import java.nio.file.Path;

/** The files of examples/rate-limit, whose server and libraries the other tests borrow. */
final class Example {
  static final Path FOLDER = Path.of(System.getProperty("checkout"), "examples/rate-limit");
  static final Path JVM_OPTIONS = FOLDER.resolve("jvm.options");
  static final Path PAYARA = FOLDER.resolve("target/payara-micro.jar");

  /** What the one dependency on jshmem-cdi puts in a WAR. */
  static final Path LIBRARIES = FOLDER.resolve("target/rate-limit/WEB-INF/lib");

  /** These servers live for seconds, so the optimizing compiler would only slow them. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData";

  private Example() {}
}
