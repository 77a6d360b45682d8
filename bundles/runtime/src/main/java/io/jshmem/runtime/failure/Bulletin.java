package io.jshmem.runtime.failure;

import io.jshmem.runtime.pe.Cards;
import io.jshmem.runtime.pe.LocalPe;
import io.jshmem.spi.Rendezvous;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** This member's notice at the rendezvous, and those of the others. Thread-safe. */
public final class Bulletin {
  private final LocalPe pe;
  private final Rendezvous rendezvous;
  private final String jobId;
  private final Map<String, Map<String, String>> sections = new HashMap<>();
  private boolean open;
  private long beat;

  public Bulletin(LocalPe pe, Rendezvous rendezvous, String jobId) {
    this.pe = pe;
    this.rendezvous = rendezvous;
    this.jobId = jobId;
  }

  /** Starts to announce, once no exchange is left. */
  public synchronized void open() {
    open = true;
    renew();
  }

  /** Replaces one section of the notice's extras. */
  public synchronized void post(String section, Map<String, String> card) {
    sections.put(section, card);
    renew();
  }

  public List<Map<String, String>> notices() {
    return rendezvous.notices();
  }

  List<Notice> members() {
    return Notice.among(notices()).stream().filter(notice -> notice.job().equals(jobId)).toList();
  }

  synchronized void renew() {
    if (open) {
      Map<String, String> extras = new HashMap<>();
      sections.forEach((section, card) -> extras.putAll(Cards.nest(section, card)));
      rendezvous.announce(
          pe.fates().isExpelled()
              ? Map.of()
              : Notice.card(pe.job().pe(), jobId, pe.roll().view(), ++beat, extras));
    }
  }
}
