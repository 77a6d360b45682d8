package io.jshmem.launcher.cli;

import java.io.Console;

/** Tells a person who watches from a script that reads. */
final class Terminal {
  private Terminal() {}

  static boolean isAttached() {
    Console console = System.console();
    return console != null && console.isTerminal();
  }
}
