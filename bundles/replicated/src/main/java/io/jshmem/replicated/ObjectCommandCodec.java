package io.jshmem.replicated;

import io.jshmem.replicated.ObjectCommand.Add;
import io.jshmem.replicated.ObjectCommand.Assign;
import io.jshmem.replicated.ObjectCommand.Clear;
import io.jshmem.replicated.ObjectCommand.Condition;
import io.jshmem.replicated.ObjectCommand.Create;
import io.jshmem.replicated.ObjectCommand.Dequeue;
import io.jshmem.replicated.ObjectCommand.Drop;
import io.jshmem.replicated.ObjectCommand.Enqueue;
import io.jshmem.replicated.ObjectCommand.Expire;
import io.jshmem.replicated.ObjectCommand.Load;
import io.jshmem.replicated.ObjectCommand.Loaded;
import io.jshmem.replicated.ObjectCommand.NoteToken;
import io.jshmem.replicated.ObjectCommand.Offer;
import io.jshmem.replicated.ObjectCommand.Put;
import io.jshmem.replicated.ObjectCommand.Written;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.OptionalLong;

/** Encodes and decodes the {@link ObjectCommand}s. */
public final class ObjectCommandCodec {
  private enum Type {
    CREATE,
    DROP,
    NOTE_TOKEN,
    CLEAR,
    ADD,
    ASSIGN,
    PUT,
    EXPIRE,
    ENQUEUE,
    DEQUEUE,
    OFFER,
    LOAD,
    LOADED,
    WRITTEN
  }

  private static final Type[] TYPES = Type.values();
  private static final Condition[] CONDITIONS = Condition.values();

  private ObjectCommandCodec() {}

  public static byte[] encode(ObjectCommand command) {
    Encoder out = new Encoder();
    return (switch (command) {
          case Add c -> out.putEnum(Type.ADD).putLong(c.id()).putLong(c.delta());
          case Put c ->
              out.putEnum(Type.PUT)
                  .putLong(c.id())
                  .putBytes(c.key())
                  .putEnum(c.condition())
                  .putBytes(c.expected())
                  .putBytes(c.stored())
                  .putBoolean(c.keepsExpiry())
                  .putLong(c.now())
                  .putLong(c.limit());
          case Assign c ->
              out.putEnum(Type.ASSIGN)
                  .putLong(c.id())
                  .putLong(c.expected().orElse(0))
                  .putBoolean(c.expected().isPresent())
                  .putLong(c.value());
          case Enqueue c ->
              out.putEnum(Type.ENQUEUE).putLong(c.id()).putBytes(c.element()).putLong(c.limit());
          case Dequeue c -> out.putEnum(Type.DEQUEUE).putLong(c.id()).putLong(c.position());
          case Create c ->
              out.putEnum(Type.CREATE)
                  .putText(c.name())
                  .putEnum(c.kind())
                  .putInt(c.capacity())
                  .putLong(c.limit());
          case Drop c -> out.putEnum(Type.DROP).putText(c.name());
          case NoteToken c -> out.putEnum(Type.NOTE_TOKEN).putLong(c.token());
          case Clear c -> out.putEnum(Type.CLEAR).putLong(c.id());
          case Expire c ->
              out.putEnum(Type.EXPIRE)
                  .putLong(c.id())
                  .putAll(c.keys(), out::putBytes)
                  .putLong(c.now());
          case Offer c ->
              c.fresh().write(c.found().write(out.putEnum(Type.OFFER).putText(c.folder())));
          case Load c -> out.putEnum(Type.LOAD).putBytes(c.records());
          case Loaded c -> out.putEnum(Type.LOADED).putText(c.error());
          case Written c -> out.putEnum(Type.WRITTEN).putLong(c.version()).putText(c.problem());
        })
        .toBytes();
  }

  static ObjectCommand decode(byte[] bytes) {
    Decoder in = new Decoder(bytes);
    return switch (in.getEnum(TYPES)) {
      case ADD -> new Add(in.getLong(), in.getLong());
      case PUT ->
          new Put(
              in.getLong(),
              in.getBytes(),
              in.getEnum(CONDITIONS),
              in.getBytes(),
              in.getBytes(),
              in.getBoolean(),
              in.getLong(),
              in.getLong());
      case ASSIGN ->
          new Assign(in.getLong(), optional(in.getLong(), in.getBoolean()), in.getLong());
      case ENQUEUE -> new Enqueue(in.getLong(), in.getBytes(), in.getLong());
      case DEQUEUE -> new Dequeue(in.getLong(), in.getLong());
      case CREATE ->
          new Create(in.getText(), in.getEnum(ObjectKind.values()), in.getInt(), in.getLong());
      case DROP -> new Drop(in.getText());
      case NOTE_TOKEN -> new NoteToken(in.getLong());
      case CLEAR -> new Clear(in.getLong());
      case EXPIRE -> new Expire(in.getLong(), in.getAll(in::getBytes), in.getLong());
      case OFFER -> new Offer(in.getText(), Stamp.read(in), Stamp.read(in));
      case LOAD -> new Load(in.getBytes());
      case LOADED -> new Loaded(in.getText());
      case WRITTEN -> new Written(in.getLong(), in.getText());
    };
  }

  private static OptionalLong optional(long value, boolean isPresent) {
    return isPresent ? OptionalLong.of(value) : OptionalLong.empty();
  }
}
