package io.jshmem.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.control.Command;
import io.jshmem.control.Effects;
import io.jshmem.control.Entries;
import io.jshmem.control.Member;
import io.jshmem.control.Round;
import io.jshmem.spi.Consensus;
import io.jshmem.spi.StateMachine;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Each test puts a bug around the real code, and some seed must find it. */
class PlantedBugsIT {
  private static final int MOST_SEEDS = 1_000;

  @Test
  void findsPesThatEachTakeThemselvesForTheOnlyVoter() {
    assertFinds(
        Property.ONE_LOG,
        new Bug() {
          @Override
          public StateMachine wrap(StateMachine machine, Node node) {
            return new ForwardingStateMachine(machine) {
              @Override
              public List<StateMachine.Member> members() {
                return super.members().stream().map(this::votingAlone).toList();
              }

              private StateMachine.Member votingAlone(StateMachine.Member any) {
                boolean isSelf = any.pe() == node.pe().number();
                return new StateMachine.Member(any.pe(), any.incarnation(), any.address(), isSelf);
              }
            };
          }
        });
  }

  /** Each side of a cut then removes the other, and goes on. */
  @Test
  void findsAMinorityThatTakesTheSilentForDead() {
    assertFinds(
        Property.ONE_LOG,
        new Bug() {
          @Override
          public Effects wrap(Effects effects, Node node) {
            return new ForwardingEffects(effects) {
              @Override
              public boolean hasEnded(Member member) {
                return super.hasEnded(member) || link(member) != Link.WORKING;
              }
            };
          }
        });
  }

  @Test
  void findsALeaseThatIsIgnored() {
    assertFinds(
        Property.ONE_HOLDER,
        new Bug() {
          @Override
          public boolean hasLease(Node node) {
            return true;
          }
        });
  }

  @Test
  void findsASequenceCheckThatIsBypassed() {
    assertFinds(
        Property.EXACTLY_ONCE,
        new Bug() {
          @Override
          public StateMachine wrap(StateMachine machine, Node node) {
            return new ForwardingStateMachine(machine) {
              @Override
              public void apply(long index, byte[] entry) {
                boolean isRepeated = entry.length > 0 && Entries.isRepeated(entry, node.state());
                super.apply(index, isRepeated ? Entries.unnumbered(entry) : entry);
              }
            };
          }
        });
  }

  @Test
  void findsAReadThatDoesNotCatchUp() {
    assertFinds(
        Property.LINEARIZABILITY,
        new Bug() {
          @Override
          public long requestRead(Consensus log) {
            return 0;
          }
        });
  }

  @Test
  void findsAJournalThatAcknowledgesEarly() {
    assertFinds(
        Property.DURABILITY,
        new Bug() {
          @Override
          public void write(Runnable record, Node node) {
            node.after(200 * Scheduler.MILLIS, record);
          }
        });
  }

  @Test
  void findsAPeThatSkipsACommit() {
    assertFinds(
        Property.ATOMIC_SWAP,
        new Bug() {
          @Override
          public Effects wrap(Effects effects, Node node) {
            return new ForwardingEffects(effects) {
              @Override
              public void perform(Round round, Consumer<Command.StepDone> report) {
                if (round.stage() == Round.Stage.COMMIT && !node.state().isFenced()) {
                  report.accept(new Command.StepDone(round.step(), Map.of(), ""));
                } else {
                  super.perform(round, report);
                }
              }
            };
          }
        });
  }

  /** One PE's suspicion is then final, so a deaf one expels those that it does not hear. */
  @Test
  void findsAnExpulsionOnOneAccusersWord() {
    assertFinds(
        Property.FAIR_EXPULSION,
        new Bug() {
          @Override
          public StateMachine wrap(StateMachine machine, Node node) {
            return new ForwardingStateMachine(machine) {
              @Override
              public void apply(long index, byte[] entry) {
                if (entry.length > 0 && Entries.command(entry) instanceof Command.Suspect said) {
                  for (var other : node.state().memberTable().living().toList()) {
                    if (!said.silent().isEmpty()) {
                      super.apply(index, Entries.unnumbered(other.id(), said));
                    }
                  }
                }
                super.apply(index, entry);
              }
            };
          }
        });
  }

  @Test
  void findsAFenceThatNeverComes() {
    assertFinds(
        Property.RECOVERY,
        new Bug() {
          @Override
          public Effects wrap(Effects effects, Node node) {
            return new ForwardingEffects(effects) {
              @Override
              public boolean isFenced(Member member) {
                return false;
              }
            };
          }
        });
  }

  /** A bug may break other properties too. */
  private static void assertFinds(Property property, Bug bug) {
    Set<Property> broken = EnumSet.noneOf(Property.class);
    for (long seed = 0; seed < MOST_SEEDS && !broken.contains(property); seed++) {
      try {
        new Simulation(new World(seed, null), bug).run();
      } catch (Violation violation) {
        broken.add(violation.property());
        System.out.println("seed " + seed + ": " + violation.getMessage());
      }
    }
    assertThat(broken).contains(property);
  }
}
