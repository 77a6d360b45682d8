package io.jshmem.launcher.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.Shmem;
import io.jshmem.launcher.control.Notice;
import io.jshmem.launcher.output.Sink;
import io.jshmem.launcher.run.LaunchException;
import io.jshmem.launcher.run.LocalCrew;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * The launcher's deputy on one host. It starts that host's PEs and reports on them, and ends them
 * when its input ends, as it does however the launcher goes.
 */
public final class Agent {
  private final Line line = new Line(System.in, new FileOutputStream(FileDescriptor.out));
  private final BlockingQueue<Line.Frame> input = new LinkedBlockingQueue<>();

  private Agent() {}

  /** Returns when the launcher has hung up and nothing of the job is left on this host. */
  public static void serve() throws IOException, InterruptedException {
    System.out.println("\n" + Line.GREETING + Shmem.libraryVersion());
    System.out.flush();
    try {
      new Agent().run();
    } catch (EOFException e) {
      // The job ended before this host's part began.
    }
  }

  private void run() throws IOException, InterruptedException {
    String host = line.receive().text();
    line.send(Line.Kind.ADDRESS, freeAddress(host).getBytes(UTF_8));
    Order order = Order.decode(line.receive().data());
    try {
      supervise(new LocalCrew(order.launch(), order.share()), order.share().first() == 0);
    } catch (LaunchException | IOException e) {
      String cause = e instanceof LaunchException ? e.getMessage() : "cannot start the PEs: " + e;
      report(new Notice(Notice.Kind.FAILED, order.share().first(), "on " + host + ": " + cause));
    }
  }

  private void supervise(LocalCrew crew, boolean takesInput)
      throws IOException, InterruptedException {
    try {
      crew.start(this::report, sink(Line.Kind.OUT), sink(Line.Kind.ERR));
      if (takesInput) {
        Thread.ofPlatform().name("jshmem-input").daemon().start(() -> feed(crew.firstInput()));
      }
      awaitHangUp();
    } finally {
      crew.stop();
    }
    crew.drain();
  }

  private void awaitHangUp() {
    try {
      while (true) {
        input.add(line.receive());
      }
    } catch (IOException e) {
      // That is the hang-up.
    }
  }

  /** Asks for one piece at a time, so that input which PE 0 never reads cannot hide the hang-up. */
  private void feed(OutputStream pe) {
    try (pe) {
      byte[] piece;
      do {
        line.send(Line.Kind.HUNGRY, new byte[0]);
        piece = input.take().bytes();
        pe.write(piece);
        pe.flush();
      } while (piece.length > 0);
    } catch (IOException | InterruptedException e) {
      // PE 0 wants no more.
    }
  }

  private void report(Notice notice) {
    line.send(Line.Kind.NOTICE, notice.encode());
  }

  private Sink sink(Line.Kind kind) {
    return new Sink(line.stream(kind), () -> {});
  }

  /** The name may be an alias that only ssh knows, so sshd's word on the address comes first. */
  private static String freeAddress(String host) {
    String[] connection = System.getenv().getOrDefault("SSH_CONNECTION", "").split(" ", -1);
    String name = host.replaceFirst(".*@", "");
    Stream<String> candidates =
        connection.length == 4 ? Stream.of(connection[2], name) : Stream.of(name);
    return candidates.map(Agent::bind).flatMap(Optional::stream).findFirst().orElse("");
  }

  private static Optional<String> bind(String name) {
    try (Socket socket = new Socket()) {
      socket.bind(new InetSocketAddress(name, 0));
      String address = socket.getLocalAddress().getHostAddress();
      // A scoped address means nothing on another host.
      return address.contains("%")
          ? Optional.empty()
          : Optional.of(
              (address.contains(":") ? "[" + address + "]" : address)
                  + ":"
                  + socket.getLocalPort());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
