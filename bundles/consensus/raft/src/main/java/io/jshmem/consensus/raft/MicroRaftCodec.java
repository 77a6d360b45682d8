package io.jshmem.consensus.raft;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.impl.DefaultRaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.message.AppendEntriesFailureResponse;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.AppendEntriesSuccessResponse;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.RaftMessage;
import io.microraft.model.message.VoteRequest;
import io.microraft.model.message.VoteResponse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of MicroRaft's messages. A {@link RaftGroup} uses no snapshots, queries or transfers of
 * leadership, so their messages and fields are left out.
 */
final class MicroRaftCodec {
  private static final int APPEND = 1;
  private static final int APPEND_SUCCESS = 2;
  private static final int APPEND_FAILURE = 3;
  private static final int PRE_VOTE_REQUEST = 4;
  private static final int PRE_VOTE_RESPONSE = 5;
  private static final int VOTE_REQUEST = 6;
  private static final int VOTE_RESPONSE = 7;
  private static final RaftModelFactory MODELS = new DefaultRaftModelFactory();

  private MicroRaftCodec() {}

  static void encode(RaftMessage message, Encoder out) {
    out.putInt(message.getTerm());
    switch (message) {
      case AppendEntriesRequest m -> {
        out.putByte(APPEND).putInt(m.getPreviousLogTerm()).putLong(m.getPreviousLogIndex());
        out.putLong(m.getCommitIndex()).putLong(m.getFlowControlSequenceNumber());
        List<LogEntry> entries = m.getLogEntries();
        out.putInt(entries.size());
        for (LogEntry entry : entries) {
          out.putLong(entry.getIndex()).putInt(entry.getTerm());
          out.putBytes((byte[]) entry.getOperation());
        }
      }
      case AppendEntriesSuccessResponse m -> {
        out.putByte(APPEND_SUCCESS).putLong(m.getLastLogIndex());
        out.putLong(m.getFlowControlSequenceNumber());
      }
      case AppendEntriesFailureResponse m -> {
        out.putByte(APPEND_FAILURE).putLong(m.getExpectedNextIndex());
        out.putLong(m.getFlowControlSequenceNumber());
      }
      case PreVoteRequest m ->
          out.putByte(PRE_VOTE_REQUEST).putInt(m.getLastLogTerm()).putLong(m.getLastLogIndex());
      case PreVoteResponse m -> out.putByte(PRE_VOTE_RESPONSE).putBoolean(m.isGranted());
      case VoteRequest m -> {
        out.putByte(VOTE_REQUEST).putInt(m.getLastLogTerm()).putLong(m.getLastLogIndex());
        out.putBoolean(m.isSticky());
      }
      case VoteResponse m -> out.putByte(VOTE_RESPONSE).putBoolean(m.isGranted());
      default -> throw new IllegalArgumentException("no group sends " + message);
    }
  }

  static NodeMessage.@Nullable Raft decode(
      Position base, boolean answerCanWait, String address, Decoder in) {
    Voter sender = new Voter(address);
    int term = in.getInt();
    RaftMessage message =
        switch (in.getByte()) {
          case APPEND ->
              MODELS
                  .createAppendEntriesRequestBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setPreviousLogTerm(in.getInt())
                  .setPreviousLogIndex(in.getLong())
                  .setCommitIndex(in.getLong())
                  .setFlowControlSequenceNumber(in.getLong())
                  .setLogEntries(in.getAll(() -> logEntry(in)))
                  .build();
          case APPEND_SUCCESS ->
              MODELS
                  .createAppendEntriesSuccessResponseBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setLastLogIndex(in.getLong())
                  .setFlowControlSequenceNumber(in.getLong())
                  .build();
          case APPEND_FAILURE ->
              MODELS
                  .createAppendEntriesFailureResponseBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setExpectedNextIndex(in.getLong())
                  .setFlowControlSequenceNumber(in.getLong())
                  .build();
          case PRE_VOTE_REQUEST ->
              MODELS
                  .createPreVoteRequestBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setLastLogTerm(in.getInt())
                  .setLastLogIndex(in.getLong())
                  .build();
          case PRE_VOTE_RESPONSE ->
              MODELS
                  .createPreVoteResponseBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setGranted(in.getBoolean())
                  .build();
          case VOTE_REQUEST ->
              MODELS
                  .createVoteRequestBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setLastLogTerm(in.getInt())
                  .setLastLogIndex(in.getLong())
                  .setSticky(in.getBoolean())
                  .build();
          case VOTE_RESPONSE ->
              MODELS
                  .createVoteResponseBuilder()
                  .setGroupId(base)
                  .setSender(sender)
                  .setTerm(term)
                  .setGranted(in.getBoolean())
                  .build();
          default -> null;
        };
    return message == null ? null : new NodeMessage.Raft(base, answerCanWait, message);
  }

  private static LogEntry logEntry(Decoder in) {
    return MODELS
        .createLogEntryBuilder()
        .setIndex(in.getLong())
        .setTerm(in.getInt())
        .setOperation(in.getBytes())
        .build();
  }
}
