package io.jshmem.replicated.local;

import io.jshmem.replicated.ObjectCommand;
import io.jshmem.replicated.ObjectReply;
import io.jshmem.replicated.ObjectTable;
import io.jshmem.replicated.StoredObject;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a counter, map or queue does its work through. Thread-safe. */
record ObjectHandle(ObjectAccess access, ExpirySweeper sweeper, long id, String title) {
  /** Returns a reply that is done or refused. */
  ObjectReply update(ObjectCommand command) {
    ObjectReply reply = access.update(command);
    if (reply.result() == ObjectReply.Result.FULL && sweeper.sweepAll()) {
      reply = access.update(command);
    }
    return switch (reply.result()) {
      case DONE, REFUSED -> reply;
      case GONE -> throw removed();
      case FULL -> throw access.noRoom();
    };
  }

  <T extends @Nullable Object> T read(Function<StoredObject, T> reader) {
    return access.read(table -> reader.apply(in(table)));
  }

  <T extends @Nullable Object> T readHere(Function<StoredObject, T> reader) {
    return access.readHere(table -> reader.apply(in(table)));
  }

  private StoredObject in(ObjectTable table) {
    StoredObject object = table.get(id);
    if (object == null) {
      throw removed();
    }
    return object;
  }

  private IllegalStateException removed() {
    return new IllegalStateException(title + " was removed");
  }
}
