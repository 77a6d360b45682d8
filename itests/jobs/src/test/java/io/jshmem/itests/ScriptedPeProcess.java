package io.jshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.itests.programs.ScriptedPe;

/** The test's end of a {@link ScriptedPe}. */
final class ScriptedPeProcess {
  final Command command;
  private int answers;

  ScriptedPeProcess(Command command) {
    this.command = command.start();
  }

  String answer() {
    return command.awaitLines(++answers).get(answers - 1);
  }

  String ask(String line) {
    command.say(line);
    return answer();
  }

  long token(String lock) {
    return Long.parseLong(ask("token " + lock));
  }

  /** Takes commands and the answers that they must get, each pair as "command -> answer". */
  void expect(String... pairs) {
    for (String pair : pairs) {
      String command = pair.split(" -> ", -1)[0];
      assertThat(command + " -> " + ask(command)).isEqualTo(pair);
    }
  }
}
