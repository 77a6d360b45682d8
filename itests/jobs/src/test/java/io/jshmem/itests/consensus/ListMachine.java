package io.jshmem.itests.consensus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.StateMachine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The state is the list of commands. "add PE INCARNATION ADDRESS" and "remove PE" set members. */
final class ListMachine implements StateMachine {
  final List<String> commands = new ArrayList<>();
  private final SortedMap<Integer, Member> byPe = new TreeMap<>();
  private List<Member> members = List.of();
  private long index = -1;

  /** Returns the state of a job that is starting. */
  static ListMachine founded(List<String> addresses) {
    ListMachine machine = new ListMachine();
    for (int pe = 0; pe < addresses.size(); pe++) {
      machine.run("add " + pe + " 0 " + addresses.get(pe));
    }
    machine.index = 0;
    return machine;
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public void apply(long next, byte[] command) {
    assertThat(index).as("the index before an entry").isBetween(0L, next - 1);
    index = next;
    if (command.length > 0) {
      run(new String(command, UTF_8));
    }
  }

  @Override
  public Snapshot snapshot() {
    byte[] state = save();
    long at = index;
    return new Snapshot() {
      private int sent;

      @Override
      public byte[] nextPart() {
        int from = sent;
        sent = Math.min(state.length, from + 64);
        return Arrays.copyOfRange(state, from, sent);
      }

      @Override
      public long index() {
        return sent == 0 ? -1 : at;
      }

      @Override
      public boolean isComplete() {
        return sent == state.length;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Restore restore() {
    ByteArrayOutputStream parts = new ByteArrayOutputStream();
    return new Restore() {
      @Override
      public void add(byte[] part) {
        parts.writeBytes(part);
      }

      @Override
      public void finish() {
        load(parts.toByteArray());
      }

      @Override
      public void close() {}
    };
  }

  byte[] save() {
    return (index + "\n" + String.join("\n", commands)).getBytes(UTF_8);
  }

  private void load(byte[] snapshot) {
    List<String> lines = new String(snapshot, UTF_8).lines().toList();
    assertThat(Long.parseLong(lines.getFirst())).as("a snapshot's index").isGreaterThan(index);
    index = Long.parseLong(lines.getFirst());
    commands.clear();
    byPe.clear();
    lines.subList(1, lines.size()).forEach(this::run);
  }

  @Override
  public List<Member> members() {
    return members;
  }

  @Override
  public byte[] removal(Member member) {
    return ("remove " + member.pe()).getBytes(UTF_8);
  }

  private void run(String command) {
    if (commands.contains(command)) {
      return; // It may be entered twice.
    }
    commands.add(command);
    String[] words = command.split(" ", 4);
    if (words[0].equals("add")) {
      int pe = Integer.parseInt(words[1]);
      byPe.put(pe, new Member(pe, Integer.parseInt(words[2]), words[3], true));
      members = List.copyOf(byPe.values());
    } else if (words[0].equals("remove")) {
      byPe.remove(Integer.parseInt(words[1]));
      members = List.copyOf(byPe.values());
    }
  }
}
