package io.jshmem.simulator;

import io.jshmem.control.Command;
import io.jshmem.control.Extension;
import io.jshmem.control.JobState;
import io.jshmem.control.Proposer;
import io.jshmem.control.RequestId;
import io.jshmem.names.NameTable;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The real table of names, and the simulator's counters. A command's first byte says whose it is.
 */
record CombinedState(NameTable names, Counters.Table counters) implements Extension {
  static Encoder counterCommand() {
    return new Encoder().putBoolean(false);
  }

  /** Returns a proposer for the commands of names. */
  static Proposer forNames(Proposer proposer) {
    return new Proposer() {
      @Override
      public void submit(Command command) {
        proposer.submit(marked(command));
      }

      @Override
      public CompletableFuture<byte[]> request(Command command) {
        return proposer.request(marked(command));
      }
    };
  }

  private static Command marked(Command command) {
    byte[] bytes = ((Command.Extended) command).bytes();
    return new Command.Extended(
        ByteBuffer.allocate(1 + bytes.length).put((byte) 1).put(bytes).array());
  }

  @Override
  public void apply(RequestId request, Decoder command, JobState job) {
    if (command.getBoolean()) {
      names.apply(request, command, job);
    } else {
      counters.apply(request, command, job);
    }
  }

  @Override
  public void onMembersChanged(JobState job) {
    names.onMembersChanged(job);
  }

  @Override
  public void onAdmission(int pe, Map<String, String> report, JobState job) {
    names.onAdmission(pe, report, job);
  }

  @Override
  public boolean isWaiting() {
    return names.isWaiting();
  }

  @Override
  public void write(Encoder out) {
    names.write(out);
    counters.write(out);
  }

  @Override
  public void read(Decoder in) {
    names.read(in);
    counters.read(in);
  }
}
