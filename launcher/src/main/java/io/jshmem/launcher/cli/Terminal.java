package io.jshmem.launcher.cli;

import java.io.Console;
import java.util.Optional;

/** Tells whether the command runs in an interactive terminal. */
final class Terminal {
  private Terminal() {}

  static boolean isAttached() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }
}
