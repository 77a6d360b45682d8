package io.jshmem.replicated;

import java.util.List;
import java.util.OptionalLong;

/**
 * What an entry of the log asks of the {@link ObjectTable}. One that may need room carries its
 * sender's limit on the bytes of all objects, and one that depends on the time its sender's clock.
 */
@SuppressWarnings("ArrayRecordComponent") // Commands are never compared.
public sealed interface ObjectCommand {
  /** A command on one object. */
  sealed interface OnObject extends ObjectCommand {
    long id();
  }

  /** A command of the {@link StoreAgreement}. */
  sealed interface OnStore extends ObjectCommand {}

  /** When a {@link Put} changes its entry. */
  enum Condition {
    ALWAYS,
    ABSENT,
    PRESENT,
    EQUAL
  }

  /** Creates an object, unless the name has one. */
  record Create(String name, ObjectKind kind, int capacity, long limit) implements ObjectCommand {}

  record Drop(String name) implements ObjectCommand {}

  /** Raises {@link Stamp#lastToken}. */
  record NoteToken(long token) implements ObjectCommand {}

  record Clear(long id) implements OnObject {}

  /** Adds to a counter. The reply has the sum. */
  record Add(long id, long delta) implements OnObject {}

  /** Sets a counter, if no value is expected or it has that. */
  record Assign(long id, OptionalLong expected, long value) implements OnObject {}

  /**
   * Changes an entry of a map. The reply has the stored value that it had.
   *
   * @param expected the value for {@link Condition#EQUAL}
   * @param stored the new value with its {@link Expiry}, or empty to remove the entry
   * @param keepsExpiry whether the expiry of an entry that is there stays
   */
  record Put(
      long id,
      byte[] key,
      Condition condition,
      byte[] expected,
      byte[] stored,
      boolean keepsExpiry,
      long now,
      long limit)
      implements OnObject {}

  /** Removes those of some keys whose entries have expired. */
  record Expire(long id, List<byte[]> keys, long now) implements OnObject {}

  record Enqueue(long id, byte[] element, long limit) implements OnObject {}

  /** Removes a queue's element at a position, or with -1 the first. The reply has the element. */
  record Dequeue(long id, long position) implements OnObject {}

  /**
   * Tells what the sender has in its store. The reply has a reason if it must not use that.
   *
   * @param folder is equal for the members of a host that have the same
   * @param fresh the store and the generation of a job that starts now with nothing
   */
  record Offer(String folder, Stamp found, Stamp fresh) implements OnStore {}

  /** Records from the store of the PE that was chosen to load it. */
  record Load(byte[] records) implements OnStore {}

  /** Ends the loading, with the cause if it has failed. */
  record Loaded(String error) implements OnStore {}

  /** The sender's store has all changes up to a version. The problem is why it can take no more. */
  record Written(long version, String problem) implements OnStore {}
}
