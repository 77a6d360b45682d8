package io.jshmem.runtime.control;

import io.jshmem.ShmemException;
import io.jshmem.runtime.monitor.PeStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Asks other PEs for their status, and answers them. */
final class Questions {
  private static final String FORM = "form";
  private static final String STATUS = "status";
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private record Question(long number, int pe, boolean json) {}

  private final Mail mail;
  private final Supplier<PeStatus> status;
  private final AtomicLong numbers = new AtomicLong();
  private final Queue<Question> unsent = new ConcurrentLinkedQueue<>();
  private final Map<Long, CompletableFuture<String>> answers = new ConcurrentHashMap<>();

  Questions(Mail mail, Supplier<PeStatus> status) {
    this.mail = mail;
    this.status = status;
  }

  /** Thread-safe, unlike the rest. */
  CompletableFuture<String> ask(int pe, boolean json) {
    Question question = new Question(numbers.incrementAndGet(), pe, json);
    CompletableFuture<String> answer = new CompletableFuture<>();
    answers.put(question.number, answer);
    unsent.add(question);
    return answer
        .completeOnTimeout(
            PeStatus.silent(pe, "does not answer", json),
            PATIENCE.toMillis(),
            TimeUnit.MILLISECONDS)
        .whenComplete((_, _) -> answers.remove(question.number));
  }

  void advance() {
    for (Question question = unsent.poll(); question != null; question = unsent.poll()) {
      try {
        mail.send(
            question.pe,
            Letter.Kind.ASK,
            question.number,
            List.of(Map.of(FORM, question.json ? "json" : "text")));
      } catch (ShmemException e) {
        settle(question.number, PeStatus.silent(question.pe, "cannot be reached", question.json));
      }
    }
  }

  Map<String, String> answer(Letter question) {
    return Map.of(
        STATUS,
        "json".equals(question.card().get(FORM)) ? status.get().json() : status.get().text());
  }

  void onAnswer(Letter answer) {
    settle(answer.subject(), answer.card().getOrDefault(STATUS, ""));
  }

  private void settle(long number, String text) {
    Optional.ofNullable(answers.get(number)).ifPresent(answer -> answer.complete(text));
  }
}
