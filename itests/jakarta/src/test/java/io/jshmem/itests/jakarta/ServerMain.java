package io.jshmem.itests.jakarta;

import static java.nio.charset.StandardCharsets.UTF_8;

import fish.payara.micro.PayaraMicroRuntime;
import fish.payara.micro.boot.PayaraMicroLauncher;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.ObjectName;

/**
 * Boots Payara Micro, which has no port for administration, and takes orders from standard input.
 * It ends with that input, and so with the test.
 */
public final class ServerMain {
  static final String DONE = "order done: ";

  private ServerMain() {}

  public static void main(String[] arguments) throws Exception {
    try {
      PayaraMicroRuntime server = PayaraMicroLauncher.create(arguments).getRuntime();
      BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        String[] words = order.split(" ", 2);
        obey(server, words[0], words[1]);
        System.out.println(DONE + order);
      }
    } catch (Exception e) {
      System.getLogger(ServerMain.class.getName())
          .log(System.Logger.Level.ERROR, "an order failed", e);
    } finally {
      System.exit(0);
    }
  }

  private static void obey(PayaraMicroRuntime server, String verb, String object) throws Exception {
    switch (verb) {
      case "deploy" -> server.deploy(new File(object));
      case "undeploy" -> server.undeploy(object);
      case "histogram" -> Files.writeString(Path.of(object), liveObjects());
      default -> throw new IllegalArgumentException(verb);
    }
  }

  private static String liveObjects() throws Exception {
    return (String)
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
  }
}
