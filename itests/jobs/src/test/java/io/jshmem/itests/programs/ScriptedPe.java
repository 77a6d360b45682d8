package io.jshmem.itests.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.Codec;
import io.jshmem.Heap;
import io.jshmem.HeapExhaustedException;
import io.jshmem.MembershipListener;
import io.jshmem.NoMajorityException;
import io.jshmem.PartLostException;
import io.jshmem.PeerFailedException;
import io.jshmem.Shmem;
import io.jshmem.internal.Engine;
import io.jshmem.launcher.embed.EmbeddedFelix;
import io.jshmem.launcher.embed.ProcessHost;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A PE that obeys one command on each line of its input, and answers each with a line. */
@SuppressWarnings({"LockNotBeforeTry", "MustBeClosedChecker"}) // The commands say when.
public final class ScriptedPe {
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final Shmem shmem;

  private ScriptedPe(Shmem shmem) {
    this.shmem = shmem;
    shmem
        .membership()
        .addListener(
            new MembershipListener() {
              @Override
              public void onFailure(int pe) {
                events.add("failure " + pe);
              }

              @Override
              public void onReturn(int pe) {
                events.add("return " + pe);
              }
            });
  }

  /** With an argument it joins as a server's application does, and "close" undeploys it. */
  public static void main(String[] args) throws InterruptedException {
    if (args.length == 0) {
      try (Shmem shmem = Shmem.init()) {
        serve(new ScriptedPe(shmem));
      }
    } else {
      Engine.HostedPe seat = EmbeddedFelix.engine().createPe(new ProcessHost());
      serve(new ScriptedPe(seat.initForContainer()));
      seat.leaveAtOnce();
    }
  }

  private static void serve(ScriptedPe scripted) throws InterruptedException {
    IO.println("incarnation " + scripted.shmem.membership().incarnation(scripted.shmem.myPe()));
    for (String line = IO.readln(); !line.equals("close"); line = IO.readln()) {
      try {
        IO.println(scripted.obey(line.split(" ", -1)));
      } catch (PeerFailedException e) {
        IO.println("failed " + e.pe());
      } catch (NoMajorityException _) {
        IO.println("no majority");
      } catch (HeapExhaustedException _) {
        IO.println("full");
      } catch (PartLostException e) {
        IO.println("lost " + e.name() + " " + e.pe());
      }
    }
  }

  /** Has a thread of the runtime run out of memory when it next writes to the log. */
  private static void starveOnce(String thread) {
    PrintStream log = System.err;
    System.setErr(
        new PrintStream(log, true, UTF_8) {
          @Override
          public void println(String line) {
            if (Thread.currentThread().getName().startsWith(thread)) {
              System.setErr(log);
              throw new OutOfMemoryError("planted");
            }
            super.println(line);
          }
        });
  }

  private Map<String, String> map() {
    return shmem.replicated().map("map", Codec.STRING, Codec.STRING);
  }

  private BlockingQueue<String> queue() {
    return shmem.replicated().queue("queue", Codec.STRING, 2);
  }

  private Object obey(String[] words) throws InterruptedException {
    Heap heap = shmem.heap();
    return switch (words[0]) {
      case "event" -> events.take();
      case "failed" -> shmem.membership().failed();
      case "await-majority" -> {
        while (shmem.membership().hasMajority() != Boolean.parseBoolean(words[1])) {
          Thread.sleep(10);
        }
        yield "done";
      }
      case "names" -> heap.names();
      case "remove" -> heap.remove(words[1]);
      case "add" -> heap.longs(words[1], 1).at(Integer.parseInt(words[2])).fetchAdd(0, 1) + 1;
      case "reset" -> {
        heap.resetLost(words[1]);
        yield "reset";
      }
      case "force" -> {
        heap.force();
        yield "forced";
      }
      case "home" -> heap.lock(words[1]).home();
      case "try" -> heap.lock(words[1]).tryLock(Long.parseLong(words[2]), TimeUnit.MILLISECONDS);
      case "token" -> heap.lock(words[1]).fencingToken();
      case "lock" -> {
        heap.lock(words[1]).lock();
        yield heap.lock(words[1]).lastHolderDied() ? "orphaned" : "locked";
      }
      case "unlock" -> {
        heap.lock(words[1]).unlock();
        yield "unlocked";
      }
      case "send" -> {
        shmem
            .messages()
            .send(Integer.parseInt(words[1]), 0, new long[] {Long.parseLong(words[2])}, 0, 1);
        yield "sent";
      }
      case "receive" -> {
        long[] value = new long[1];
        shmem.messages().receive(Integer.parseInt(words[1]), 0, value, 0, 1);
        yield value[0];
      }
      case "barrier" -> {
        shmem.barrierAll();
        yield "passed";
      }
      case "living" ->
          Arrays.toString(shmem.membership().livingTeam().collectUneven(new int[] {shmem.myPe()}));
      case "keep-trying" -> {
        for (int attempt = 0; attempt < 2_000; attempt++) {
          assertThatThrownBy(shmem.membership()::livingTeam)
              .isInstanceOf(NoMajorityException.class);
        }
        yield "refused";
      }
      case "set" -> {
        shmem.components().set(words[1], words[2]);
        yield shmem.components().selected(words[1]);
      }
      case "starve" -> {
        starveOnce(words[1]);
        yield "starving";
      }
      case "pe" -> shmem.myPe();
      case "members" -> shmem.membership().members();
      case "metric" -> shmem.metrics().getOrDefault(words[1], -1L);
      case "count" -> shmem.replicated().counter("count").addAndGet(Long.parseLong(words[1]));
      case "put" -> Objects.toString(map().put(words[1], words[2]));
      case "get" -> Objects.toString(map().get(words[1]));
      case "size" -> map().size();
      case "fill" -> {
        for (int key = 0; key < Integer.parseInt(words[1]); key++) {
          map().put("key " + key, "x".repeat(100_000));
        }
        yield "filled";
      }
      case "offer" -> queue().offer(words[1]);
      case "take" -> queue().take();
      case "route" -> shmem.components().transportTo(Integer.parseInt(words[1]));
      default -> throw new IllegalArgumentException(words[0]);
    };
  }
}
