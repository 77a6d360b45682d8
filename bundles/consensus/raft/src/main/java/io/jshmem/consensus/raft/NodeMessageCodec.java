package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.Proposals;
import io.jshmem.consensus.raft.NodeMessage.Raft;
import io.jshmem.consensus.raft.NodeMessage.ReadReply;
import io.jshmem.consensus.raft.NodeMessage.ReadRequest;
import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.jshmem.consensus.raft.NodeMessage.RecoveryRequest;
import io.jshmem.consensus.raft.NodeMessage.SnapshotPart;
import io.jshmem.consensus.raft.NodeMessage.Status;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bytes of a {@link NodeMessage}: its type, and then its fields in their order. */
final class NodeMessageCodec {
  private static final int STATUS = 1;
  private static final int PROPOSALS = 2;
  private static final int FETCH = 3;
  private static final int ENTRIES = 4;
  private static final int SNAPSHOT_PART = 5;
  private static final int RAFT = 6;
  private static final int RECOVERY_REQUEST = 7;
  private static final int RECOVERY_REPORT = 8;
  private static final int READ_REQUEST = 9;
  private static final int READ_REPLY = 10;

  private NodeMessageCodec() {}

  static byte[] encode(NodeMessage message) {
    Encoder out = new Encoder();
    switch (message) {
      case Raft m ->
          MicroRaftCodec.encode(
              m.message(), m.base().write(out.putByte(RAFT)).putBoolean(m.answerCanWait()));
      case Status m -> {
        m.position().write(out.putByte(STATUS));
        out.putLong(m.route().group()).putInt(m.route().term()).putByte(m.route().hops());
        out.putInt(m.joiningAs()).putBoolean(m.isMember()).putBoolean(m.hearsYou());
        out.putBoolean(m.subscribes()).putBoolean(m.wantsReply()).putAll(m.lost(), out::putText);
      }
      case Proposals m ->
          out.putByte(PROPOSALS).putByte(m.hopsLeft()).putAll(m.commands(), out::putBytes);
      case Fetch m -> m.position().write(out.putByte(FETCH)).putLong(m.transfer()).putInt(m.part());
      case Entries m -> putEntries(m.after().write(out.putByte(ENTRIES)), m.entries());
      case SnapshotPart m -> {
        out.putByte(SNAPSHOT_PART).putLong(m.transfer()).putInt(m.number()).putBoolean(m.isLast());
        m.base().write(m.position().write(out)).putBytes(m.bytes());
      }
      case ReadRequest m -> out.putByte(READ_REQUEST).putLong(m.round());
      case ReadReply m -> out.putByte(READ_REPLY).putLong(m.round()).putLong(m.index());
      case RecoveryRequest m -> {
        out.putByte(RECOVERY_REQUEST).putLong(m.round());
        m.position().write(out).putAll(m.lost(), out::putText);
      }
      case RecoveryReport m -> {
        out.putByte(RECOVERY_REPORT).putLong(m.round());
        putEntries(out.putInt(m.lastTerm()).putLong(m.lastIndex()), m.tail());
      }
    }
    return out.toBytes();
  }

  /** Returns null if the packet is not a well-formed message of this version. */
  static @Nullable NodeMessage decode(Network.Packet packet) {
    Decoder in = new Decoder(packet.bytes());
    try {
      return switch (in.getByte()) {
        case RAFT -> MicroRaftCodec.decode(Position.read(in), in.getBoolean(), packet.sender(), in);
        case STATUS ->
            new Status(
                Position.read(in),
                new LeaderRoute(in.getLong(), in.getInt(), in.getByte()),
                in.getInt(),
                in.getBoolean(),
                in.getBoolean(),
                in.getBoolean(),
                in.getBoolean(),
                in.getAll(in::getText));
        case PROPOSALS -> new Proposals(in.getByte(), in.getAll(in::getBytes));
        case FETCH -> new Fetch(Position.read(in), in.getLong(), in.getInt());
        case ENTRIES -> new Entries(Position.read(in), getEntries(in));
        case SNAPSHOT_PART ->
            new SnapshotPart(
                in.getLong(),
                in.getInt(),
                in.getBoolean(),
                Position.read(in),
                Position.read(in),
                in.getBytes());
        case READ_REQUEST -> new ReadRequest(in.getLong());
        case READ_REPLY -> new ReadReply(in.getLong(), in.getLong());
        case RECOVERY_REQUEST ->
            new RecoveryRequest(in.getLong(), Position.read(in), in.getAll(in::getText));
        case RECOVERY_REPORT ->
            new RecoveryReport(in.getLong(), in.getInt(), in.getLong(), getEntries(in));
        default -> null;
      };
    } catch (IllegalArgumentException _) {
      return null;
    }
  }

  private static void putEntries(Encoder out, List<RaftEntry> entries) {
    out.putAll(entries, entry -> out.putBytes(entry.command()).putByte(entry.flags()));
  }

  private static List<RaftEntry> getEntries(Decoder in) {
    return in.getAll(() -> RaftEntry.of(in.getBytes(), in.getByte()));
  }
}
