package io.jshmem.names;

import io.jshmem.control.Extension;
import io.jshmem.control.JobState;
import io.jshmem.control.Member;
import io.jshmem.control.MemberId;
import io.jshmem.control.MemberTable;
import io.jshmem.control.RequestId;
import io.jshmem.spi.Allocator;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job's table of named objects, as part of its state machine. For the control thread, unless a
 * method says otherwise. The cost of a log entry depends on the number of open operations, and not
 * on the number of objects.
 */
public final class NameTable implements Extension {
  /** A key in the report of a PE that rejoins. It gives the size of that PE's named part. */
  public static final String SIZE = "named size";

  final Entries entries;
  final Versions versions = new Versions();
  final NameOperations operations;

  /** The sizes of the named parts that are larger than the one in use, by PE. */
  private final SortedMap<Integer, Long> largerSizes = new TreeMap<>();

  private AbsentPes absences = AbsentPes.NONE;

  /** The absences in the journal from which the job has started. */
  private AbsentPes storedAbsences = AbsentPes.UNKNOWN;

  /** The first object of that journal for which there was no room. */
  private @Nullable Entry unplaced;

  /** Takes the size of each PE's named part. */
  public NameTable(long namedBytes) {
    entries = new Entries(Math.ceilDiv(namedBytes, Allocator.GRANULE) * Allocator.GRANULE);
    operations = new NameOperations(entries, versions);
  }

  public long version() {
    return versions.current();
  }

  /** Returns how much of each PE's named part is in use, which is the least that any has. */
  public long size() {
    return entries.size();
  }

  /** Returns how many bytes the objects take. */
  public long used() {
    return entries.size() - entries.unused();
  }

  /** Returns all objects, the oldest first. */
  public List<Entry> entries() {
    return List.copyOf(entries.bySerial().values());
  }

  /** Returns the homes of the locks, by their serials. */
  public SortedMap<Long, Home> homes() {
    return entries.homes.all();
  }

  /** Returns whether a PE's part of an array has lost its contents. Thread-safe. */
  public boolean isLost(long serial, int pe) {
    return entries.lost.isLost(serial, pe);
  }

  /** Returns what a PE that rejoins must recover. No name changes while it is being admitted. */
  public RecoveryPlan.JobView viewForRejoin(int pe) {
    return new RecoveryPlan.JobView(
        pe, entries(), version(), absences, absences, entries.lost.on(pe), Optional.empty());
  }

  /**
   * Returns what a PE must recover in a job that starts from a store. A journal records a rejoin
   * only at the next creation, so any PE may have had a part of any array.
   */
  RecoveryPlan.JobView viewForStart(int pe) {
    return new RecoveryPlan.JobView(
        pe,
        entries(),
        version(),
        storedAbsences,
        AbsentPes.NONE,
        Set.of(),
        Optional.ofNullable(unplaced));
  }

  /**
   * Returns the changes after a version. Removals can be found among the operations, where each
   * stays until every member has applied it.
   */
  Changes changesAfter(long version) {
    Stream<Changes.Change> creations =
        entries.bySerial().tailMap(version, false).values().stream()
            .map(entry -> new Changes.Change(entry, false, entry.serial()));
    Stream<Changes.Change> removals =
        operations.open().values().stream()
            .filter(operation -> operation.hasRemoved() && operation.version > version)
            .map(removal -> new Changes.Change(removal.entry, true, removal.version));
    return new Changes(
        Stream.concat(creations, removals)
            .sorted(Comparator.comparingLong(Changes.Change::version))
            .toList(),
        absences,
        version());
  }

  @Override
  public void apply(RequestId request, Decoder command, JobState job) {
    MemberId sender = request.sender();
    switch (NameCommand.read(command)) {
      case NameCommand.Begin begin -> {
        entries.lockBytes = begin.lockBytes();
        operations.begin(request, begin);
      }
      case NameCommand.Report report -> operations.report(sender, report);
      case NameCommand.Overdue overdue -> operations.noteOverdue(overdue);
      case NameCommand.Resumed() -> operations.noteResumed(sender.pe());
      case NameCommand.Read() -> job.reply(request, Outcome.done(version()).toBytes());
      case NameCommand.Tokens(long clock) -> {
        long first = versions.nextTokens(clock);
        long needed = versions.isStored() ? version() : 0;
        job.reply(request, new Outcome(Outcome.Status.DONE, needed, first, "").toBytes());
      }
      case NameCommand.Load(var stored, long lockBytes) -> {
        entries.lockBytes = lockBytes;
        stored.forEach(entry -> load(entry, job.memberTable()));
      }
      case NameCommand.Loaded(long version, var stored, long clock) -> {
        versions.load(version, clock);
        storedAbsences = stored;
      }
      case NameCommand.Lost(var report) -> {
        entries.lost.replace(sender.pe(), RecoveryPlan.lostIn(report, entries.bySerial()));
        job.reply(request, Outcome.OK.toBytes());
      }
    }
    operations.advance(job);
  }

  @Override
  public void onMembersChanged(JobState job) {
    for (Member member : job.memberTable().all()) {
      if (member.hasFailed() && !absences.since().containsKey(member.pe())) {
        absences = absences.without(member.pe(), version() + 1);
        versions.onFailure();
      }
    }
    if (job.isFenced() && !job.isAdmitting()) {
      entries.homes.moveFromFailed(job.memberTable());
      grow(job.memberTable());
    }
    operations.advance(job);
  }

  @Override
  public void onAdmission(int pe, Map<String, String> report, JobState job) {
    entries.lost.replace(pe, RecoveryPlan.lostIn(report, entries.bySerial()));
    absences = absences.with(pe);
    largerSizes.put(pe, Long.parseLong(report.getOrDefault(SIZE, "0")));
    grow(job.memberTable());
    operations.noteResumed(pe);
  }

  @Override
  public boolean isWaiting() {
    return !operations.open().isEmpty();
  }

  @Override
  public void write(Encoder out) {
    entries.write(out);
    versions.write(out);
    operations.write(out);
    absences.write(out);
    storedAbsences.write(out);
    out.putAll(largerSizes.entrySet(), each -> out.putInt(each.getKey()).putLong(each.getValue()));
    out.putAll(Optional.ofNullable(unplaced).stream().toList(), entry -> entry.write(out));
  }

  @Override
  public void read(Decoder in) {
    entries.read(in);
    versions.read(in);
    operations.read(in);
    absences = AbsentPes.read(in);
    storedAbsences = AbsentPes.read(in);
    largerSizes.clear();
    in.repeat(() -> largerSizes.put(in.getInt(), in.getLong()));
    unplaced = in.getAll(() -> Entry.read(in)).stream().findAny().orElse(null);
  }

  /**
   * In a job of a fixed size a PE that has failed counts too, so that it can come back as it was.
   */
  private void grow(MemberTable members) {
    (members.isOpen() ? members.living() : members.all().stream())
        .mapToLong(member -> largerSizes.getOrDefault(member.pe(), 0L))
        .min()
        .ifPresent(entries::growTo);
    largerSizes.values().removeIf(size -> size <= entries.size());
  }

  /**
   * A lock is stored by its name alone, so it starts unlocked, and works with any lock component.
   */
  private void load(Entry stored, MemberTable members) {
    Optional<Entry> placed =
        stored.isLock() ? entries.allocate(stored) : Optional.of(stored).filter(entries::take);
    if (placed.isPresent()) {
      entries.add(placed.get(), members);
    } else if (unplaced == null) {
      unplaced = stored;
    }
  }
}
