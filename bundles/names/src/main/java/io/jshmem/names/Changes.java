package io.jshmem.names;

import java.util.List;

/**
 * The changes that a PE has yet to write to its journal, and then to make visible to its program.
 *
 * @param list in the order of their versions
 * @param absences goes into the journal before any creation
 * @param version the table's version after all of them, which may be higher than the last change's
 */
public record Changes(List<Change> list, AbsentPes absences, long version) {
  /** A creation or removal, and the version that it leads to. */
  public record Change(Entry entry, boolean isRemoval, long version) {}
}
