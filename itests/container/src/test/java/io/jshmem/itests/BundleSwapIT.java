package io.jshmem.itests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import io.jshmem.Compare;
import io.jshmem.Longs;
import io.jshmem.Shmem;
import io.jshmem.ShmemException;
import io.jshmem.SymmetricLongs;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import javax.inject.Inject;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.junit.PaxExam;
import org.osgi.framework.Bundle;
import org.osgi.framework.wiring.BundleWiring;

/** Transports' bundles come and go under a job whose PEs are threads of the container. */
@RunWith(PaxExam.class)
public class BundleSwapIT extends InContainer {
  private static final int UPDATES = Boolean.getBoolean("thorough") ? 100 : 10;
  private static final String TCP = "io.jshmem.spml.tcp";

  @Inject CommandProcessor shell;

  private interface Operator {
    void run(Shmem shmem) throws Exception;
  }

  @Test
  public void manyUpdatesUnderLoadLoseNothingAndLeakNothing() {
    updateAndUninstall("tcp", UPDATES, Map.of("spml.tcp.priority", "99"));
  }

  @Test
  public void rdmaSurvivesItsUpdatesAndLeaksNothing() {
    org.junit.Assume.assumeTrue(
        "needs UCX",
        System.getenv("CI") != null
            || Files.exists(Path.of("/usr/lib/x86_64-linux-gnu/libucp.so.0")));
    updateAndUninstall("rdma", UPDATES, Map.of("spml", "shm,rdma", "spml.rdma.priority", "99"));
  }

  @Test
  public void theOnlyTransportIsReplacedWhileCallsWaitForIt() {
    underLoad(
        Map.of("spml", "tcp"),
        shmem -> {
          for (int update = 0; update < 5; update++) {
            named(TCP).stop();
            assertEquals("none", shmem.components().transportTo(1));
            named(TCP).update();
            named(TCP).start();
            awaitTransport(shmem, "tcp");
          }
        });
  }

  @Test
  public void withNoTransportCallsThrowInTheEndAndWorkOnceOneIsBack() {
    await(_ -> true);
    Shmem.runThreads(
        2,
        Map.of("spml", "tcp", "route.timeout", "2s"),
        shmem -> {
          SymmetricLongs words = shmem.heap().longs(1);
          if (shmem.myPe() == 0) {
            named(TCP).stop();
            String fault =
                assertThrows(ShmemException.class, () -> words.at(1).put(0, 1)).getMessage();
            assertTrue(fault, fault.startsWith("no transport has led to PE 1 for 2000 ms"));
            named(TCP).start();
            awaitTransport(shmem, "tcp");
            words.at(1).put(0, 2);
          } else {
            assertEquals(2, words.local().waitUntil(0, Compare.NE, 0));
          }
        });
  }

  @Test
  public void configurationAdminAndAnInstalledBundleMoveTheJob() {
    underLoad(
        Map.of(),
        shmem -> {
          configure(Map.of("spml.tcp.priority", 99));
          awaitTransport(shmem, "tcp");
          String location = named(TCP).getLocation();
          named(TCP).uninstall();
          assertEquals("shm", shmem.components().transportTo(1));
          context.installBundle(location).start();
          awaitTransport(shmem, "tcp");
          configure(Map.of());
          awaitTransport(shmem, "shm");
          named("io.jshmem.spml.shm").stop();
          assertEquals("tcp", shmem.components().transportTo(1));
        });
  }

  @Test
  public void gogoListsShowsAndSets() throws Exception {
    Shmem shmem = await(_ -> true);
    try (CommandSession session =
        shell.createSession(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            OutputStream.nullOutputStream())) {
      assertTrue(session.execute("jshmem:ps").toString().endsWith("default  PE 0 of 1"));
      session.execute("jshmem:set 'spml=tcp'");
      assertEquals("tcp", shmem.components().selected("spml"));
      assertTrue(session.execute("jshmem:top").toString().contains("spml=tcp"));
      assertTrue(session.execute("jshmem:top --json").toString().contains("\"spml\":\"tcp\""));
    }
  }

  private void updateAndUninstall(String transport, int updates, Map<String, String> parameters) {
    Bundle bundle = named("io.jshmem.spml." + transport);
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    await(_ -> true);
    long socketsBefore = sockets();
    underLoad(
        parameters,
        shmem -> {
          for (int update = 0; update < updates; update++) {
            awaitTransport(shmem, transport);
            loaders.add(new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader()));
            bundle.update();
          }
          awaitTransport(shmem, transport);
          loaders.add(new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader()));
          shmem.components().set("spml", "shm," + transport);
          bundle.uninstall();
          assertEquals("shm", shmem.components().transportTo(1));
          assertEquals(
              List.of(),
              Thread.getAllStackTraces().keySet().stream()
                  .map(Thread::getName)
                  .filter(name -> name.contains(transport))
                  .toList());
          // The JDK keeps one socket of its own, once any has been closed.
          assertTrue(sockets() + " sockets are left", sockets() <= socketsBefore + 1);
          until(
              () -> {
                System.gc();
                return loaders.stream().allMatch(loader -> loader.refersTo(null));
              });
        });
  }

  /** Runs the operator on PE 0, while both PEs add to each other's words and check each result. */
  private void underLoad(Map<String, String> parameters, Operator operator) {
    await(_ -> true);
    AtomicBoolean over = new AtomicBoolean();
    Shmem.runThreads(
        2,
        parameters,
        shmem -> {
          SymmetricLongs words = shmem.heap().longs(2);
          Longs theirs = words.at(1 - shmem.myPe());
          FutureTask<Long> load =
              new FutureTask<>(
                  () -> {
                    long adds = 0;
                    for (; !over.get(); adds++) {
                      theirs.add(1, 1);
                      assertEquals(adds, theirs.fetchAdd(0, 1));
                      LockSupport.parkNanos(adds % 16 == 0 ? 1_000_000 : 0);
                    }
                    return adds;
                  });
          Thread.ofPlatform().daemon().start(load);
          if (shmem.myPe() == 0) {
            operator.run(shmem);
            over.set(true);
          }
          long adds = load.get();
          shmem.barrierAll();
          assertEquals(adds, theirs.get(1));
        });
  }

  private static void awaitTransport(Shmem shmem, String transport) {
    until(() -> shmem.components().transportTo(1).equals(transport));
  }

  private static long sockets() {
    return Arrays.stream(new File("/proc/self/fd").listFiles())
        .filter(
            descriptor -> {
              try {
                return Files.readSymbolicLink(descriptor.toPath()).toString().startsWith("socket:");
              } catch (IOException closedMeanwhile) {
                return false;
              }
            })
        .count();
  }
}
