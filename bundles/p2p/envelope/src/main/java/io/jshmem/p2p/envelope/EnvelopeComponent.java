package io.jshmem.p2p.envelope;

import io.jshmem.spi.MessageEngine;
import io.jshmem.spi.P2pComponent;
import io.jshmem.spi.Pe;
import org.osgi.service.component.annotations.Component;

/** Offers {@link Office}, and lets the offices of one JVM find each other. */
@Component
public final class EnvelopeComponent implements P2pComponent {
  private final Offices offices = new Offices();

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
    Office office = new Office(pe, offices);
    pe.addListener(office);
    return office;
  }
}
