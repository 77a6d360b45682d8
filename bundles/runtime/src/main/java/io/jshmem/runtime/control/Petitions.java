package io.jshmem.runtime.control;

import io.jshmem.ShmemException;
import io.jshmem.runtime.pe.LocalPe;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** This PE's requests for a round, which go to the chair one at a time. */
final class Petitions {
  /** In the outcome of a round: the PE whose request it was. */
  static final String REQUESTER = "requester";

  private record Petition(
      Cause cause, Map<String, String> changes, CompletableFuture<String> error) {}

  private final LocalPe pe;
  private final Mail mail;
  private final Queue<Petition> queue = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;
  private long number;
  private int sentTo = -1;

  Petitions(LocalPe pe, Mail mail) {
    this.pe = pe;
    this.mail = mail;
  }

  /** Returns what went wrong, which is empty if nothing did. Thread-safe, unlike the rest. */
  CompletableFuture<String> add(Cause cause, Map<String, String> changes) {
    Petition petition = new Petition(cause, changes, new CompletableFuture<>());
    queue.add(petition);
    if (closed) {
      close();
    }
    return petition.error;
  }

  boolean isEmpty() {
    return queue.isEmpty();
  }

  /** Sends the first request, and again if the chair has changed. Doing one twice does no harm. */
  void advance() {
    Petition first = queue.peek();
    if (first == null) {
      return;
    }
    if (pe.presence().isJobOver()) {
      settle("the job has ended");
      return;
    }
    int chair = Chair.of(pe);
    if (chair != sentTo) {
      sentTo = chair;
      try {
        mail.send(
            chair,
            Letter.Kind.REQUEST,
            ++number,
            List.of(Map.of(Cause.KEY, first.cause.name()), first.changes));
      } catch (ShmemException e) {
        if (pe.presence().isListening(chair)) {
          settle(String.valueOf(e.getMessage()));
        }
      }
    }
  }

  void onEnd(Letter end) {
    if (sentTo == end.from()
        && end.subject() == number
        && Integer.toString(pe.job().pe()).equals(end.card().get(REQUESTER))) {
      settle(end.card().getOrDefault(Letter.ERROR, ""));
    }
  }

  void close() {
    closed = true;
    for (Petition petition = queue.poll(); petition != null; petition = queue.poll()) {
      petition.error.complete("PE " + pe.job().pe() + " has left the job");
    }
  }

  private void settle(String error) {
    sentTo = -1;
    Optional.ofNullable(queue.poll()).ifPresent(petition -> petition.error.complete(error));
  }
}
