package io.jshmem.replicated;

import io.jshmem.Codec;
import io.jshmem.control.MemberId;
import io.jshmem.control.MemberTable;
import io.jshmem.control.ObjectState;
import io.jshmem.replicated.ObjectCommand.Create;
import io.jshmem.replicated.ObjectCommand.Drop;
import io.jshmem.replicated.ObjectCommand.Load;
import io.jshmem.replicated.ObjectCommand.Loaded;
import io.jshmem.replicated.ObjectCommand.NoteToken;
import io.jshmem.replicated.ObjectCommand.Offer;
import io.jshmem.replicated.ObjectCommand.OnObject;
import io.jshmem.replicated.ObjectCommand.OnStore;
import io.jshmem.replicated.ObjectCommand.Written;
import io.jshmem.spi.StateMachine;
import io.jshmem.spi.Table;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.Collections;
import java.util.SortedMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The job's replicated objects, as part of its state machine. For the thread that drives the log,
 * unless a method says otherwise.
 */
public final class ObjectTable implements ObjectState, AutoCloseable {
  /** Wakes the threads that wait for the state. It must not block. */
  public interface Listener {
    default void onQueueChanged(long id) {}

    /** Called when any queue, or what a majority has written, may have changed. */
    default void onAnyChange() {}

    default void onWritten() {}
  }

  private final Supplier<Table> tables;
  private final StoreAgreement stores;
  private volatile Listener listener = new Listener() {};
  private Contents contents;
  private long store;
  private long generation;
  private volatile long version;
  private long lastId;
  private long lastToken;

  /** The last failure of a member that has raised the generation. */
  private long lastFailure;

  /** Takes what opens an empty table, and whether the job has a store to load first. */
  public ObjectTable(Supplier<Table> tables, boolean hasStore) {
    this.tables = tables;
    this.stores = new StoreAgreement(hasStore);
    this.contents = new Contents(tables);
  }

  /** Thread-safe. */
  public void listen(Listener next) {
    listener = next;
  }

  public StoreAgreement stores() {
    return stores;
  }

  /** Returns {@link Stamp#version}. Thread-safe. */
  public long version() {
    return version;
  }

  public Stamp stamp() {
    return new Stamp(store, generation, version, lastId, lastToken);
  }

  public @Nullable StoredObject get(long id) {
    return contents.get(id);
  }

  public SortedMap<String, StoredObject> byName() {
    return Collections.unmodifiableSortedMap(contents.byName());
  }

  @Override
  public long bytes() {
    return contents.bytes();
  }

  @Override
  public byte @Nullable [] apply(MemberId sender, byte[] bytes, MemberTable members) {
    ObjectCommand command = ObjectCommandCodec.decode(bytes);
    long changes = contents.changes();
    ObjectReply reply =
        switch (command) {
          case OnObject onObject -> apply(onObject);
          case Create create -> create(create);
          case Drop(String name) -> drop(name);
          case NoteToken(long token) -> {
            lastToken = Math.max(lastToken, token);
            advance();
            yield ObjectReply.DONE;
          }
          case OnStore onStore -> apply(sender.pe(), onStore, members);
        };
    if (changes != contents.changes() && stores.isLoaded()) {
      advance();
    }
    return command instanceof Written ? null : reply.encode();
  }

  @Override
  public void onMembersChanged(MemberTable members) {
    if (members.lastFailure() != lastFailure && stores.isLoaded() && version > 0) {
      generation++;
      advance();
    }
    lastFailure = members.lastFailure();
    if (stores.forgetFailed(members)) {
      contents.close();
      contents = new Contents(tables);
    }
    advanceStores(members);
  }

  @Override
  public Copy copy() {
    return contents.copy();
  }

  @Override
  public StateMachine.Restore restore() {
    return new StateMachine.Restore() {
      private Contents other = new Contents(tables);

      @Override
      public void add(byte[] part) {
        other.replay(part);
      }

      @Override
      public void finish() {
        Contents restored = other;
        other = contents;
        contents = restored;
      }

      @Override
      public void close() {
        other.close();
      }
    };
  }

  @Override
  public void write(Encoder out) {
    stores.write(stamp().write(out).putLong(lastFailure));
  }

  @Override
  public void read(Decoder in) {
    adopt(Stamp.read(in));
    lastFailure = in.getLong();
    stores.read(in);
    listener.onAnyChange();
  }

  @Override
  public void close() {
    contents.close();
  }

  private ObjectReply apply(OnObject command) {
    StoredObject object = contents.get(command.id());
    if (object == null) {
      return ObjectReply.GONE;
    }
    ObjectReply reply = ObjectOperations.apply(command, object, contents);
    if (object.kind == ObjectKind.QUEUE && reply.isDone()) {
      listener.onQueueChanged(object.id);
    }
    return reply;
  }

  private ObjectReply create(Create create) {
    if (contents.byName().containsKey(create.name())) {
      return ObjectReply.REFUSED;
    } else if (contents.bytes() + create.kind().emptyBytes > create.limit()) {
      return ObjectReply.FULL;
    }
    contents.create(++lastId, create.name(), create.kind(), create.capacity());
    return ObjectReply.DONE;
  }

  private ObjectReply drop(String name) {
    StoredObject object = contents.byName().get(name);
    if (object == null) {
      return ObjectReply.REFUSED;
    }
    contents.drop(object);
    listener.onQueueChanged(object.id);
    return ObjectReply.DONE;
  }

  private ObjectReply apply(int pe, OnStore command, MemberTable members) {
    String refusal = "";
    switch (command) {
      case Offer offer -> refusal = stores.offer(pe, offer, stamp(), members);
      case Load(byte[] records) -> contents.replay(records);
      case Loaded(String error) -> {
        if (error.isEmpty()) {
          adopt(stores.finishLoading());
        } else {
          stores.fail(error);
        }
      }
      case Written written -> stores.report(pe, written);
    }
    advanceStores(members);
    return refusal.isEmpty()
        ? ObjectReply.DONE
        : new ObjectReply(ObjectReply.Result.REFUSED, Codec.STRING.encode(refusal));
  }

  private void advanceStores(MemberTable members) {
    if (stores.chooseLoader(members)) {
      adopt(stores.finishLoading());
    }
    stores.count(members);
    listener.onWritten();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread at a time changes it.
  private void advance() {
    version++;
  }

  private void adopt(Stamp stamp) {
    store = stamp.store();
    generation = stamp.generation();
    version = stamp.version();
    lastId = stamp.lastId();
    lastToken = stamp.lastToken();
  }
}
