package io.jshmem.itests.programs;

import io.jshmem.Shmem;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Programs whose PE 0 uses what the process around it has: its input, and children. */
public final class ProcessPrograms {
  private ProcessPrograms() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Shmem shmem = Shmem.init()) {
      if (shmem.myPe() == 0) {
        switch (args[0]) {
          case "nothing" -> {}
          case "peek-then-child-then-line" -> {
            System.out.println(System.in.available());
            new ProcessBuilder("sh", "-c", "read -r word; echo $word")
                .inheritIO()
                .start()
                .waitFor();
            System.out.println(IO.readln());
          }
          case "descriptor" ->
              System.out.println(
                  new FileInputStream(FileDescriptor.in)
                      .transferTo(OutputStream.nullOutputStream()));
          default -> throw new IllegalArgumentException(args[0]);
        }
      }
      shmem.barrierAll();
    }
  }
}
