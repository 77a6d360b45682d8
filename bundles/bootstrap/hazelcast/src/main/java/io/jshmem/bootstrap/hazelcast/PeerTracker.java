package io.jshmem.bootstrap.hazelcast;

import io.jshmem.StartupException;
import io.jshmem.spi.Job;
import io.jshmem.spi.support.JobSizes;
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
 * What one PE has learnt of the others from the map. An entry counts only once it is seen to
 * change, so the entries of a killed job are harmless. Replayed entries can make a PE seem alive,
 * but their peer info is never used: it is bound to the nonces of the whole run, this PE's own
 * among them.
 */
final class PeerTracker {
  private static final Pattern KEY = Pattern.compile("(-1|\\d{1,5})/.*");

  /** How long a notice stays valid after its last renewal. A new member starts in less time. */
  private static final long NOTICE_NANOS = 15_000_000_000L;

  private record Notice(Map<String, String> info, long renewedAt) {}

  private final Map<String, Notice> notices = new ConcurrentHashMap<>();
  private final Job job;
  private final EntryCipher cipher;
  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, Long> sequences = new HashMap<>();
  private final Set<String> waiting = new HashSet<>();
  private final SortedMap<Integer, JoinState> latest = new TreeMap<>();
  private final SortedSet<Integer> withOtherSecret = new TreeSet<>();
  private @Nullable String fault;

  PeerTracker(Job job, EntryCipher cipher) {
    this.job = job;
    this.cipher = cipher;
  }

  static String key(int pe, String nonce) {
    return pe + "/" + nonce;
  }

  /** Updates the view from the map's entries, and from this PE's own state. */
  void read(JoinState own, Map<String, String> map) {
    latest.put(own.pe(), own);
    map.forEach(
        (key, text) -> {
          if (key.equals(JoinSummary.KEY) || key.equals(InfoTable.KEY)) {
            return;
          }
          String before = texts.put(key, text);
          if (!text.equals(before) && !key.equals(key(own.pe(), own.nonce()))) {
            Optional<byte[]> bytes = cipher.decrypt(key, text);
            if (bytes.isPresent()) {
              decode(key, bytes.get(), before != null);
            } else if (before != null) {
              noteOtherSecret(key);
            }
          }
        });
    if (job.isOpen() && !map.isEmpty()) {
      // Processes come and go for as long as the job runs.
      texts.keySet().removeIf(key -> !map.containsKey(key) && !notices.containsKey(key));
      sequences.keySet().retainAll(texts.keySet());
      waiting.retainAll(texts.keySet());
    }
    notices.values().removeIf(notice -> System.nanoTime() - notice.renewedAt > NOTICE_NANOS);
  }

  /** Thread-safe, unlike the rest. */
  List<Map<String, String>> notices() {
    return notices.values().stream().map(Notice::info).filter(info -> !info.isEmpty()).toList();
  }

  /** Drops all that was read, which goes stale while the map is not. */
  void forget() {
    notices.clear();
    texts.clear();
    sequences.clear();
  }

  /** Returns the first thing seen that keeps this job from starting. */
  Optional<String> fault() {
    return Optional.ofNullable(fault);
  }

  Optional<JoinState> of(int pe) {
    return Optional.ofNullable(latest.get(pe));
  }

  /** Returns the PEs whose entries change but cannot be decrypted. */
  List<Integer> withOtherSecret() {
    return withOtherSecret.stream().filter(pe -> !latest.containsKey(pe)).toList();
  }

  /** Returns whether these entries include a PE that has not given up. */
  boolean isAnybodyWaiting(Map<String, String> map) {
    return waiting.stream().anyMatch(map::containsKey);
  }

  /** Returns what names this run of the job, or an empty text while a PE is missing. */
  String run() {
    if (latest.size() < job.size()) {
      return "";
    }
    String nonces = latest.values().stream().map(JoinState::nonce).collect(Collectors.joining(" "));
    return HexFormat.of().formatHex(job.deriveKey("bootstrap.hazelcast run " + nonces));
  }

  private void decode(String key, byte[] bytes, boolean changed) {
    try {
      JoinState state = JoinState.decode(bytes);
      Long before = sequences.get(key);
      if (before == null || state.sequence() > before) {
        sequences.put(key, state.sequence());
        if (before != null) {
          accept(key, state);
        }
      }
    } catch (StartupException e) {
      if (changed) {
        fail(String.valueOf(e.getMessage()));
      }
    }
  }

  private void accept(String key, JoinState state) {
    boolean known = !waiting.add(key);
    if (!state.failure().isEmpty()) {
      waiting.remove(key);
    }
    JoinState holder = latest.get(state.pe());
    boolean isOtherProcess = holder != null && !holder.nonce().equals(state.nonce());
    if (state.size() != JobSizes.of(job)) {
      fail(JobSizes.mismatch(state.pe(), state.size(), job));
    } else if (state.round() == JoinState.NOTICE) {
      notices.put(key, new Notice(state.info(), System.nanoTime()));
    } else if (isOtherProcess && (known || state.pe() == job.pe())) {
      // A new nonce may be a restarted PE, but not if the old process is still publishing.
      fail(
          "PE %s of the job '%s' is running twice; give each PE its own job.pe, and each job its own job.name"
              .formatted(state.pe(), job.name()));
    } else {
      latest.put(state.pe(), state);
    }
  }

  /** Only warns. Otherwise anybody who can write to the map could end the job. */
  private void noteOtherSecret(String key) {
    Matcher claim = KEY.matcher(key);
    if (claim.matches()) {
      int pe = Integer.parseInt(claim.group(1));
      if (pe < job.size() && withOtherSecret.add(pe)) {
        job.log(
            System.Logger.Level.WARNING,
            "ignores a process that "
                + (pe < 0 ? "" : "calls itself PE " + pe + " but ")
                + "has another job.secret");
      }
    }
  }

  private void fail(String cause) {
    if (fault == null) {
      fault = cause;
    }
  }
}
