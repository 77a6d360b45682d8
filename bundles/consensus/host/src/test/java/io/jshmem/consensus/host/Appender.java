package io.jshmem.consensus.host;

import io.jshmem.spi.Consensus;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A process that joins a log and appends as fast as it can. It says when it has begun. A line of
 * input stops that, and for each further line it shows its state.
 */
final class Appender {
  private Appender() {}

  /** Takes the folder, its PE, the job's size and a contact. */
  public static void main(String[] arguments) {
    TestContext context =
        new TestContext(
            Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]), Path.of(arguments[0]));
    DigestMachine machine = new DigestMachine(-1, List.of(arguments[3]));
    try (Consensus end = new HostComponent().join(context, List.of(arguments[3]))) {
      end.start(machine);
      while (machine.index < 0) {
        end.poll();
      }
      System.out.println("appending");
      // It also ends if the test's process does.
      Thread input = Thread.ofPlatform().start(IO::readln);
      while (input.isAlive()) {
        byte[] command = new byte[ThreadLocalRandom.current().nextInt(4000)];
        ThreadLocalRandom.current().nextBytes(command);
        end.propose(command);
        end.poll();
      }
      while (IO.readln() != null) {
        while (end.poll()) {}
        System.out.println(machine.index + " " + machine.digest);
      }
    }
  }
}
