package io.jshmem.p2p.envelope;

import static io.jshmem.Messages.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.PeerFailedException;
import io.jshmem.spi.Deadline;
import io.jshmem.spi.Mailbox;
import io.jshmem.spi.Pe;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asking whether a peer is gone may block, so no virtual thread does it with the engine's lock. */
final class VirtualThreadLivenessTest extends EngineFixture {
  private final Set<Thread> askers = ConcurrentHashMap.newKeySet();

  VirtualThreadLivenessTest() {
    super(Placement.SAME_HOST);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, ANY_SOURCE})
  void aVirtualThreadLearnsOfADeathThroughAPlatformThread(int from) {
    engines[0] = new EnvelopeComponent().open(recordingAskers(job.pe(0)));
    job.pe(0).drive(engines[0]);
    Mailbox mailbox = team(0, 1)[0];
    job.kill(1);
    FutureTask<?> probe = new FutureTask<>(() -> mailbox.probe(from, 0, Deadline.NEVER));
    Thread.ofVirtual().start(probe);
    assertThatThrownBy(probe::get).hasCauseInstanceOf(PeerFailedException.class);
    assertThat(askers).isNotEmpty().noneMatch(Thread::isVirtual);
  }

  private Pe recordingAskers(Pe pe) {
    return (Pe)
        Proxy.newProxyInstance(
            Pe.class.getClassLoader(),
            new Class<?>[] {Pe.class},
            (_, method, arguments) -> {
              if (method.getName().equals("isGone")) {
                askers.add(Thread.currentThread());
              }
              return method.invoke(pe, arguments);
            });
  }
}
