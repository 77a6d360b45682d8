package io.jshmem.launcher.cli;

import java.io.Console;
import java.util.Optional;

/** Tells a person who watches from a script that reads. */
final class Terminal {
  private Terminal() {}

  static boolean isAttached() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }
}
