package io.jshmem.p2p.envelope;

import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.Pe;
import org.osgi.service.component.annotations.Component;

/** Offers {@link MatchingEngine}, and lets the engines in one JVM find each other. */
@Component
public final class EnvelopeComponent implements P2pComponent {
  private final BufferExchange.Registry exchanges = new BufferExchange.Registry();

  @Override
  public String name() {
    return "envelope";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public MessageEngine open(Pe pe) {
    MatchingEngine engine = new MatchingEngine(pe, exchanges.open(pe.job()));
    pe.addListener(engine);
    return engine;
  }
}
