package io.jshmem.spml.tcp;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** A proxy on loopback that cuts each connection after some bytes, counted both ways together. */
final class CuttingProxy implements AutoCloseable {
  final AtomicInteger cuts = new AtomicInteger();

  private final ServerSocket listener;
  private final InetSocketAddress target;
  private final LongSupplier budgets;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ByteArrayOutputStream recorded = new ByteArrayOutputStream();

  CuttingProxy(InetSocketAddress target, LongSupplier budgets) throws IOException {
    this.target = target;
    this.budgets = budgets;
    listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    threads.execute(this::accept);
  }

  InetSocketAddress socket() {
    return (InetSocketAddress) listener.getLocalSocketAddress();
  }

  /** Returns the first bytes that have passed, a character each. */
  String recorded() {
    return recorded.toString(java.nio.charset.StandardCharsets.ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket near = listener.accept();
        Socket far = new Socket(target.getAddress(), target.getPort());
        sockets.addAll(List.of(near, far));
        AtomicLong budget = new AtomicLong(budgets.getAsLong());
        threads.execute(() -> pass(near, far, budget));
        threads.execute(() -> pass(far, near, budget));
      }
    } catch (IOException _) {
      // The test is over.
    }
  }

  private void pass(Socket from, Socket to, AtomicLong budget) {
    byte[] bytes = new byte[16 << 10];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count; !listener.isClosed() && (count = from.getInputStream().read(bytes)) > 0; ) {
        long left = budget.getAndAdd(-count);
        if (recorded.size() < bytes.length) {
          recorded.write(bytes, 0, count);
        }
        to.getOutputStream().write(bytes, 0, Math.clamp(left, 0, count));
        if (left < count) {
          cuts.addAndGet(left >= 0 ? 1 : 0);
          break;
        }
      }
    } catch (IOException _) {
      // The other direction has made the cut.
    }
    sockets.remove(from);
  }
}
