package io.jshmem.replicated;

import static java.util.Objects.requireNonNull;

import io.jshmem.control.Member;
import io.jshmem.control.MemberTable;
import io.jshmem.replicated.ObjectCommand.Offer;
import io.jshmem.replicated.ObjectCommand.Written;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What the members agree on about their stores: whose files a job starts from, and up to which
 * version a majority has written the changes. Part of the state machine.
 */
public final class StoreAgreement {
  private final SortedMap<Integer, Offer> offers = new TreeMap<>();
  private final SortedMap<Integer, Written> reports = new TreeMap<>();
  private boolean isLoaded;
  private int loader = -1;
  private String failure = "";
  private volatile long stable;
  private volatile String problem = "";

  StoreAgreement(boolean hasStore) {
    isLoaded = !hasStore;
  }

  /** Returns whether the objects may be used. */
  public boolean isLoaded() {
    return isLoaded;
  }

  /** Returns the PE that is to load its files, or -1. */
  public int loader() {
    return loader;
  }

  /** Returns why the job cannot start, or an empty text. */
  public String failure() {
    return failure;
  }

  /** Returns the version up to which a majority has written the changes. Thread-safe. */
  public long stable() {
    return stable;
  }

  /** Returns why no majority can write any more, or an empty text. Thread-safe. */
  public String problem() {
    return problem;
  }

  /** Returns why a member must not use its folder, or an empty text. */
  String offer(int pe, Offer offer, Stamp present, MemberTable members) {
    for (var other : offers.entrySet()) {
      if (members.isOpen()
          && members.get(other.getKey()).host().equals(members.get(pe).host())
          && !other.getValue().folder().equals(offer.folder())) {
        return "PE "
            + other.getKey()
            + " on this host has another folder; give all members of a host the same";
      } else if (!isLoaded && offer.found().isForeignTo(other.getValue().found())) {
        failure =
            "PEs "
                + other.getKey()
                + " and "
                + pe
                + " have the replicated objects of different stores; empty the folder that is not wanted";
        return failure;
      }
    }
    if (isLoaded
        && (offer.found().isForeignTo(present)
            || offer.found().generation() > present.generation())) {
      return "it has replicated objects that the running job did not start from; stop the job to start from them, or empty the folder";
    }
    offers.put(pe, offer);
    return "";
  }

  /** Drops what failed members have said, and returns whether the loader was among them. */
  boolean forgetFailed(MemberTable members) {
    offers.keySet().removeIf(pe -> members.get(pe).hasFailed());
    reports.keySet().removeIf(pe -> members.get(pe).hasFailed());
    boolean hasLostLoader = loader >= 0 && !offers.containsKey(loader);
    loader = hasLostLoader ? -1 : loader;
    return hasLostLoader;
  }

  /**
   * Chooses the PE with the latest files, once some of those offered must have every change whose
   * call has returned. Returns whether it has chosen one that has nothing to load.
   */
  boolean chooseLoader(MemberTable members) {
    if (isLoaded || loader >= 0 || offers.isEmpty() || !failure.isEmpty()) {
      return false;
    }
    boolean areEnough =
        members.listedHosts() > 0
            ? members.reachedByMajority(member -> offers.containsKey(member.pe()) ? 0 : -1) >= 0
            : members.isOpen() || offers.size() == members.all().size();
    if (areEnough) {
      loader =
          Collections.max(
                  offers.entrySet(),
                  Map.Entry.comparingByValue(Comparator.comparing(Offer::found, Stamp.BY_AGE)))
              .getKey();
    }
    return areEnough && requireNonNull(offers.get(loader)).found().version() == 0;
  }

  /** Ends the loading, and returns the stamp with which the job starts. */
  Stamp finishLoading() {
    Offer chosen = requireNonNull(offers.get(loader));
    Stamp found = chosen.found();
    isLoaded = true;
    loader = -1;
    // The clock makes it higher than that of an earlier start which only absent PEs know of.
    return found.version() == 0
        ? chosen.fresh()
        : new Stamp(
            found.store(),
            Math.max(found.generation() + 1, chosen.fresh().generation()),
            found.version(),
            found.lastId(),
            found.lastToken());
  }

  void fail(String cause) {
    failure = cause;
  }

  void report(int pe, Written written) {
    reports.put(pe, written);
  }

  /** Works out what the reports of the present members add up to. */
  void count(MemberTable members) {
    if (reports.isEmpty()) {
      problem = "";
      return;
    }
    stable = Math.max(stable, members.reachedByMajority(member -> reportOf(member).version()));
    problem =
        members.reachedByMajority(member -> reportOf(member).problem().isEmpty() ? 0 : -1) >= 0
            ? ""
            : reports.values().stream()
                .map(Written::problem)
                .filter(text -> !text.isEmpty())
                .collect(Collectors.joining("; "));
  }

  void write(Encoder out) {
    out.putBoolean(isLoaded).putInt(loader).putText(failure).putLong(stable).putText(problem);
    for (SortedMap<Integer, ? extends ObjectCommand> byPe : List.of(offers, reports)) {
      out.putAll(
          byPe.entrySet(),
          each -> out.putInt(each.getKey()).putBytes(ObjectCommandCodec.encode(each.getValue())));
    }
  }

  void read(Decoder in) {
    isLoaded = in.getBoolean();
    loader = in.getInt();
    failure = in.getText();
    stable = in.getLong();
    problem = in.getText();
    offers.clear();
    in.repeat(() -> offers.put(in.getInt(), (Offer) ObjectCommandCodec.decode(in.getBytes())));
    reports.clear();
    in.repeat(() -> reports.put(in.getInt(), (Written) ObjectCommandCodec.decode(in.getBytes())));
  }

  private Written reportOf(Member member) {
    return reports.getOrDefault(member.pe(), new Written(0, ""));
  }
}
