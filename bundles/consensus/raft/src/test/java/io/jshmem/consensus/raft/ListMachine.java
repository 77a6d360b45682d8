package io.jshmem.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jshmem.spi.StateMachine;
import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Keeps each command's first line, with its index. {@code add PE ADDRESS}, {@code promote ADDRESS}
 * and {@code remove ADDRESS} change the members, and {@code expel ADDRESS} removes one unawares.
 */
final class ListMachine implements StateMachine {
  final List<String> applied = new ArrayList<>();
  int restores;
  int snapshotPadding;
  int partBytes = NodeMessage.BATCH_BYTES;
  private List<Member> members;
  private long index;

  ListMachine(List<Member> founders) {
    members = founders;
    index = founders.isEmpty() ? -1 : 0;
  }

  boolean has(String command) {
    return applied.stream().anyMatch(entry -> entry.endsWith(":" + command));
  }

  @Override
  public long index() {
    return index;
  }

  @Override
  public void apply(long next, byte[] command) {
    if (index < 0 || next <= index) {
      throw new AssertionError("entry " + next + " came after " + index);
    }
    index = next;
    if (command.length == 0) {
      return;
    }
    String line = new String(command, UTF_8).lines().findFirst().orElseThrow();
    applied.add(next + ":" + line);
    String[] words = line.split(" ", -1);
    List<Member> changed = new ArrayList<>(members);
    switch (words[0]) {
      case "add" -> {
        int pe = Integer.parseInt(words[1]);
        if (changed.stream().noneMatch(member -> member.pe() == pe)) {
          changed.add(new Member(pe, 0, words[2], false));
          changed.sort(Comparator.comparingInt(Member::pe));
        }
      }
      case "promote" -> changed.replaceAll(m -> m.address().equals(words[1]) ? asVoter(m) : m);
      case "remove", "expel" -> changed.removeIf(member -> member.address().equals(words[1]));
      default -> {}
    }
    if (!changed.isEmpty() && changed.stream().noneMatch(Member::isVoter)) {
      changed.set(0, asVoter(changed.getFirst()));
    }
    if (!changed.equals(members)) {
      members = List.copyOf(changed);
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
        sent = Math.min(state.length, from + partBytes);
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
    Encoder out = new Encoder().putLong(index);
    out.putAll(applied, out::putText);
    out.putAll(members, m -> out.putInt(m.pe()).putText(m.address()).putBoolean(m.isVoter()));
    return out.putBytes(new byte[snapshotPadding]).toBytes();
  }

  private void load(byte[] snapshot) {
    Decoder in = new Decoder(snapshot);
    long next = in.getLong();
    if (next <= index) {
      throw new AssertionError("a snapshot of " + next + " came after " + index);
    }
    index = next;
    restores++;
    applied.clear();
    applied.addAll(in.getAll(in::getText));
    members = in.getAll(() -> new Member(in.getInt(), 0, in.getText(), in.getBoolean()));
    snapshotPadding = in.getBytes().length;
  }

  @Override
  public List<Member> members() {
    return members;
  }

  @Override
  public List<String> expelled() {
    return applied.stream()
        .filter(entry -> entry.contains(":expel "))
        .map(entry -> entry.substring(entry.indexOf(' ') + 1))
        .toList();
  }

  @Override
  public byte[] removal(Member member) {
    return ("remove " + member.address()).getBytes(UTF_8);
  }

  private static Member asVoter(Member member) {
    return new Member(member.pe(), member.incarnation(), member.address(), true);
  }
}
