package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.Job;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one PE makes of the board. A posting counts only once it is seen to change, so what a killed
 * job left is harmless. One that is replayed can mislead this, but not into taking its cards: those
 * are bound to the nonces of the whole run, this PE's own among them.
 */
final class RollCall {
  private static final Pattern KEY = Pattern.compile("(\\d{1,5})/.*");

  /**
   * How long a notice counts after it was last seen to be renewed. It outlasts the start of a new
   * member.
   */
  private static final long NOTICE_NANOS = 15_000_000_000L;

  private record Notice(int pe, Map<String, String> card, long renewedAt) {}

  private final Map<String, Notice> notices = new ConcurrentHashMap<>();
  private final Job job;
  private final Seal seal;
  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, Long> beats = new HashMap<>();
  private final Set<String> living = new HashSet<>();
  private final SortedMap<Integer, Posting> latest = new TreeMap<>();
  private final SortedSet<Integer> strangers = new TreeSet<>();
  private @Nullable String fault;

  RollCall(Job job, Seal seal) {
    this.job = job;
    this.seal = seal;
  }

  static String key(int pe, String nonce) {
    return pe + "/" + nonce;
  }

  /** Takes in the board as it is now, and this PE's own posting, whether or not that is on it. */
  void read(Posting own, Map<String, String> board) {
    latest.put(own.pe(), own);
    board.forEach(
        (key, text) -> {
          String before = texts.put(key, text);
          if (!text.equals(before) && !key.equals(key(own.pe(), own.nonce()))) {
            seal.open(key, text)
                .ifPresentOrElse(
                    bytes -> decode(key, bytes, before != null),
                    () -> noteStranger(key, before != null));
          }
        });
    notices.values().removeIf(notice -> System.nanoTime() - notice.renewedAt > NOTICE_NANOS);
  }

  /** Thread-safe, unlike the rest. */
  List<Map<String, String>> notices() {
    return notices.values().stream().map(Notice::card).filter(card -> !card.isEmpty()).toList();
  }

  /** Returns whether a PE is in a running job. */
  boolean hasNotice(int pe) {
    return notices.values().stream().anyMatch(notice -> notice.pe == pe && !notice.card.isEmpty());
  }

  /** Returns the first thing seen that keeps this job from starting. */
  Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  Optional<Posting> of(int pe) {
    return Optional.ofNullable(latest.get(pe));
  }

  /** Returns the PEs that are there, but whose postings do not open. */
  List<Integer> strangers() {
    return strangers.stream().filter(pe -> !latest.containsKey(pe)).toList();
  }

  /** Returns whether a PE that has not given up is on this board. */
  boolean isAnybodyLeft(Map<String, String> board) {
    return living.stream().anyMatch(board::containsKey);
  }

  /** Returns what names this run of the job, or an empty text while a PE is missing. */
  String run() {
    if (latest.size() < job.size()) {
      return "";
    }
    return HexFormat.of()
        .formatHex(
            job.deriveKey(
                latest.values().stream()
                    .map(Posting::nonce)
                    .collect(Collectors.joining(" ", "bootstrap.hazelcast run ", ""))));
  }

  private void decode(String key, byte[] bytes, boolean changed) {
    try {
      Posting posting = Posting.decode(bytes);
      Long before = beats.get(key);
      if (before == null || posting.beat() > before) {
        beats.put(key, posting.beat());
        if (before != null) {
          admit(key, posting);
        }
      }
    } catch (IOException e) {
      if (changed) {
        fail(String.valueOf(e.getMessage()));
      }
    }
  }

  private void admit(String key, Posting posting) {
    boolean known = !living.add(key);
    if (!posting.farewell().isEmpty()) {
      living.remove(key);
    }
    Posting holder = latest.get(posting.pe());
    boolean rival = holder != null && !holder.nonce().equals(posting.nonce());
    if (posting.size() != job.size()) {
      fail(
          "PE "
              + posting.pe()
              + " has job.size="
              + posting.size()
              + " but PE "
              + job.pe()
              + " has job.size="
              + job.size()
              + "; every PE must have the same");
    } else if (posting.round() == Posting.NOTICE) {
      notices.put(key, new Notice(posting.pe(), posting.cards().getFirst(), System.nanoTime()));
    } else if (rival && (known || posting.pe() == job.pe())) {
      // A newcomer may be a PE that was started again, but not if the one it replaced still speaks.
      fail(
          "PE "
              + posting.pe()
              + " of the job '"
              + job.name()
              + "' is running twice; give each PE its own job.pe, and each job its own job.name");
    } else {
      latest.put(posting.pe(), posting);
    }
  }

  /** Only a warning, or anybody who can write to the board could end the job at a stroke. */
  private void noteStranger(String key, boolean changed) {
    Matcher claim = KEY.matcher(key);
    if (changed && claim.matches()) {
      int pe = Integer.parseInt(claim.group(1));
      if (pe < job.size() && strangers.add(pe)) {
        job.log(
            System.Logger.Level.WARNING,
            "ignores a process that calls itself PE " + pe + " but has another job.secret");
      }
    }
  }

  private void fail(String cause) {
    if (fault == null) {
      fault = cause;
    }
  }
}
