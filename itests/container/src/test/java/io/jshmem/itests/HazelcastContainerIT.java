package io.jshmem.itests;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.ops4j.pax.exam.CoreOptions.bundle;

import io.jshmem.Shmem;
import io.jshmem.StartupException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.junit.PaxExam;
import org.osgi.framework.FrameworkUtil;
import org.osgi.service.cm.ConfigurationAdmin;

/** The rendezvous in a Felix that has Hazelcast as an ordinary bundle. */
@RunWith(PaxExam.class)
public class HazelcastContainerIT {

  @Inject ConfigurationAdmin admin;

  @Configuration
  public Option[] bundles() throws IOException {
    Path hazelcast = Path.of(System.getProperty("checkout"), "launcher/target/lib/hazelcast.jar");
    return Stream.concat(
            Stream.of(new ContainerIT().bundles()), Stream.of(bundle(hazelcast.toUri().toString())))
        .toArray(Option[]::new);
  }

  @Test
  public void aPeJoinsThroughTheContainersHazelcast() throws IOException {
    admin
        .getConfiguration("io.jshmem", "?")
        .update(
            FrameworkUtil.asDictionary(
                Map.of(
                    "bootstrap", "hazelcast",
                    "bootstrap.hazelcast.members", "127.0.0.1:" + freePort(),
                    "job.secret", "secret")));
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!bootstrap().equals("hazelcast")) {
      assertTrue(bootstrap(), deadline - System.nanoTime() > 0);
      LockSupport.parkNanos(10_000_000);
    }
    assertEquals(1, Shmem.init().nPes());
  }

  /** Returns the selected component, or why there is none yet. */
  private static String bootstrap() {
    try {
      return Shmem.init().components().selected("bootstrap");
    } catch (StartupException | IllegalStateException e) {
      return e.toString();
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
