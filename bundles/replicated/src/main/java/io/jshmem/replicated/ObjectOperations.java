package io.jshmem.replicated;

import io.jshmem.Codec;
import io.jshmem.replicated.ObjectCommand.Add;
import io.jshmem.replicated.ObjectCommand.Assign;
import io.jshmem.replicated.ObjectCommand.Clear;
import io.jshmem.replicated.ObjectCommand.Condition;
import io.jshmem.replicated.ObjectCommand.Dequeue;
import io.jshmem.replicated.ObjectCommand.Enqueue;
import io.jshmem.replicated.ObjectCommand.Expire;
import io.jshmem.replicated.ObjectCommand.OnObject;
import io.jshmem.replicated.ObjectCommand.Put;
import io.jshmem.replicated.ObjectReply.Result;
import org.jspecify.annotations.Nullable;

/** What the commands on a counter, map or queue do. */
final class ObjectOperations {
  private ObjectOperations() {}

  static ObjectReply apply(OnObject command, StoredObject object, Contents contents) {
    return switch (command) {
      case Add add -> {
        contents.setNumbers(object, object.first + add.delta(), 0);
        yield new ObjectReply(Result.DONE, Codec.LONG.encode(object.first));
      }
      case Put put -> put(put, object, contents);
      case Assign assign -> {
        if (assign.expected().orElse(object.first) != object.first) {
          yield ObjectReply.REFUSED;
        }
        contents.setNumbers(object, assign.value(), 0);
        yield ObjectReply.DONE;
      }
      case Enqueue enqueue -> enqueue(enqueue, object, contents);
      case Dequeue dequeue -> dequeue(dequeue, object, contents);
      case Expire expire -> {
        expire.keys().forEach(key -> unexpired(object, key, expire.now(), contents));
        yield ObjectReply.DONE;
      }
      case Clear _ -> {
        contents.clear(object);
        contents.setNumbers(object, object.end, object.end);
        yield ObjectReply.DONE;
      }
    };
  }

  private static ObjectReply put(Put put, StoredObject map, Contents contents) {
    byte[] key = put.key();
    byte[] stored = put.stored();
    if (put.condition() == Condition.ALWAYS
        && !put.keepsExpiry()
        && stored.length > 0
        && contents.bytes() + Contents.bytesOf(key, stored) <= put.limit()) {
      // The usual put needs only one look-up.
      byte[] replaced = contents.put(map, key, stored);
      return new ObjectReply(
          Result.DONE, replaced != null && Expiry.of(replaced) > put.now() ? replaced : null);
    }
    byte[] previous = unexpired(map, key, put.now(), contents);
    boolean holds =
        switch (put.condition()) {
          case ALWAYS -> true;
          case ABSENT -> previous == null;
          case PRESENT -> previous != null;
          case EQUAL -> previous != null && Expiry.hasValue(previous, put.expected());
        };
    if (!holds) {
      return new ObjectReply(Result.REFUSED, previous);
    }
    long growth = Contents.bytesOf(key, stored) - Contents.bytesOf(key, previous);
    if (stored.length == 0) {
      contents.remove(map, key);
    } else if (growth > 0 && contents.bytes() + growth > put.limit()) {
      return ObjectReply.FULL;
    } else {
      if (put.keepsExpiry() && previous != null) {
        Expiry.set(stored, Expiry.of(previous));
      }
      contents.put(map, key, stored);
    }
    return new ObjectReply(Result.DONE, previous);
  }

  /** Returns a key's stored value, or removes it if it has expired. */
  private static byte @Nullable [] unexpired(
      StoredObject map, byte[] key, long now, Contents contents) {
    byte[] stored = map.get(key);
    if (stored != null && Expiry.of(stored) <= now) {
      contents.remove(map, key);
      return null;
    }
    return stored;
  }

  private static ObjectReply enqueue(Enqueue command, StoredObject queue, Contents contents) {
    byte[] key = StoredObject.key(queue.end);
    if (queue.entries >= queue.capacity) {
      return ObjectReply.REFUSED;
    } else if (contents.bytes() + Contents.bytesOf(key, command.element()) > command.limit()) {
      return ObjectReply.FULL;
    }
    contents.put(queue, key, command.element());
    contents.setNumbers(queue, queue.first, queue.end + 1);
    return ObjectReply.DONE;
  }

  private static ObjectReply dequeue(Dequeue command, StoredObject queue, Contents contents) {
    long position = command.position() < 0 ? queue.first : command.position();
    byte[] element = contents.remove(queue, StoredObject.key(position));
    if (element == null) {
      return ObjectReply.REFUSED;
    }
    if (position == queue.first) {
      long next = queue.entries == 0 ? queue.end : position + 1;
      while (queue.end - next > queue.entries && queue.element(next) == null) {
        next++;
      }
      contents.setNumbers(queue, next, queue.end);
    }
    return new ObjectReply(Result.DONE, element);
  }
}
