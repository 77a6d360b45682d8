package io.jshmem.consensus.raft;

import io.jshmem.consensus.raft.NodeMessage.Entries;
import io.jshmem.consensus.raft.NodeMessage.Fetch;
import io.jshmem.consensus.raft.NodeMessage.Proposals;
import io.jshmem.consensus.raft.NodeMessage.Raft;
import io.jshmem.consensus.raft.NodeMessage.RecoveryReport;
import io.jshmem.consensus.raft.NodeMessage.RecoveryRequest;
import io.jshmem.consensus.raft.NodeMessage.SnapshotChunk;
import io.jshmem.consensus.raft.NodeMessage.Status;
import java.nio.BufferUnderflowException;
import org.jspecify.annotations.Nullable;

/** The bytes of a {@link NodeMessage}: its type, and then its fields in their order. */
final class NodeMessageCodec {
  private static final int STATUS = 1;
  private static final int PROPOSALS = 2;
  private static final int FETCH = 3;
  private static final int ENTRIES = 4;
  private static final int SNAPSHOT_CHUNK = 5;
  private static final int RAFT = 6;
  private static final int RECOVERY_REQUEST = 7;
  private static final int RECOVERY_REPORT = 8;

  private NodeMessageCodec() {}

  static byte[] encode(NodeMessage message) {
    WireWriter out = new WireWriter();
    switch (message) {
      case Raft m -> MicroRaftCodec.encode(m.message(), out.putByte(RAFT).putPosition(m.base()));
      case Status m -> {
        out.putByte(STATUS).putPosition(m.position());
        out.putLong(m.route().group()).putInt(m.route().term()).putByte(m.route().hops());
        out.putInt(m.joiningAs()).putFlag(m.isMember()).putFlag(m.hearsYou());
        out.putFlag(m.subscribes()).putFlag(m.wantsReply()).putTexts(m.lost());
      }
      case Proposals m -> {
        out.putByte(PROPOSALS).putByte(m.hopsLeft()).putInt(m.commands().size());
        m.commands().forEach(out::putBytes);
      }
      case Fetch m ->
          out.putByte(FETCH)
              .putPosition(m.position())
              .putLong(m.snapshotIndex())
              .putInt(m.offset());
      case Entries m -> out.putByte(ENTRIES).putPosition(m.after()).putEntries(m.entries());
      case SnapshotChunk m -> {
        out.putByte(SNAPSHOT_CHUNK).putPosition(m.position()).putPosition(m.base());
        out.putInt(m.size()).putInt(m.offset()).putBytes(m.bytes());
      }
      case RecoveryRequest m -> {
        out.putByte(RECOVERY_REQUEST).putLong(m.round());
        out.putPosition(m.position()).putTexts(m.lost());
      }
      case RecoveryReport m -> {
        out.putByte(RECOVERY_REPORT).putLong(m.round());
        out.putInt(m.lastTerm()).putLong(m.lastIndex()).putEntries(m.tail());
      }
    }
    return out.toBytes();
  }

  /** Returns null for what is no message of this version. */
  static @Nullable NodeMessage decode(Network.Packet packet) {
    WireReader in = new WireReader(packet.bytes());
    try {
      return switch (in.getByte()) {
        case RAFT -> MicroRaftCodec.decode(in.getPosition(), packet.sender(), in);
        case STATUS ->
            new Status(
                in.getPosition(),
                new LeaderRoute(in.getLong(), in.getInt(), in.getByte()),
                in.getInt(),
                in.getFlag(),
                in.getFlag(),
                in.getFlag(),
                in.getFlag(),
                in.getTexts());
        case PROPOSALS -> new Proposals(in.getByte(), in.getList(WireReader::getBytes));
        case FETCH -> new Fetch(in.getPosition(), in.getLong(), in.getInt());
        case ENTRIES -> new Entries(in.getPosition(), in.getEntries());
        case SNAPSHOT_CHUNK ->
            new SnapshotChunk(
                in.getPosition(), in.getPosition(), in.getInt(), in.getInt(), in.getBytes());
        case RECOVERY_REQUEST -> new RecoveryRequest(in.getLong(), in.getPosition(), in.getTexts());
        case RECOVERY_REPORT ->
            new RecoveryReport(in.getLong(), in.getInt(), in.getLong(), in.getEntries());
        default -> null;
      };
    } catch (BufferUnderflowException _) {
      return null;
    }
  }
}
