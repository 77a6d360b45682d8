/*
 * MovableLock and HomeHandover, for four PEs. The home in epoch e is PE e. PE 0, and with MOVES=2 then PE 1, is expelled
 * and may go on running, unaware. The lock at one home is a single word here, as lock-recovery.pml checks that.
 * Checked: no two members hold the lock; no grant of an old epoch follows one of a newer; whoever follows a dead
 * holder is told; no member writes to the queue nodes once a later home has reset them; no member waits for ever.
 * Each WITHOUT_ switch removes one precaution, and the check must then fail.
 */
#define PES 4
#ifndef MOVES
#define MOVES 1
#endif
#define NOBODY 255

/* The log, and what each PE has made of it. The sets of PEs are bit masks. */
byte epoch, applied[PES], severed[PES], fenced[PES];
bool expelled[PES], leaseIsOver[PES];

/* Each PE's own words, and those of each home. */
byte inUse[PES], owner[MOVES + 1] = NOBODY;
bool released[PES], handedOver[MOVES + 1];

/* Only for the checks. */
byte holder = NOBODY, lastGranted, lastReset;

#define HAS(set, pe) (((set) >> (pe)) & 1)
#define IS_HOME_LOST HAS(severed[me], at)
#define AT_HOME(condition, step) if :: atomic { !IS_HOME_LOST && (condition) -> step } :: IS_HOME_LOST -> goto lost fi

#ifdef WITHOUT_WAITING_FOR_HOLDERS
#define HAS_LEFT(pe) true
#else
#define HAS_LEFT(pe) (HAS(severed[me], pe) -> HAS(fenced[at], pe) : inUse[pe] == 0 || inUse[pe] == at + 1)
#endif

inline takeNote(pe) {
  atomic {
    if
    :: !HAS(severed[me], pe) && released[pe] ->
#ifndef WITHOUT_ERASING_THE_NOTE
       released[pe] = false;
#endif
       died = false
    :: else
    fi
  }
}

active [PES] proctype user() {
  byte me = _pid, at;
  bool died;
  {
    skip;
again:
    atomic { !HAS(severed[me], applied[me]) -> at = applied[me] };
#ifndef WITHOUT_EPOCH_BEFORE_ARRIVAL
    inUse[me] = at + 1;
#endif
    AT_HOME(owner[at] == NOBODY, owner[at] = me);
    if
    :: at > 0 && !handedOver[at] ->
       AT_HOME(HAS_LEFT(0), skip); AT_HOME(HAS_LEFT(1), skip); AT_HOME(HAS_LEFT(2), skip); AT_HOME(HAS_LEFT(3), died = true);
       takeNote(0); takeNote(1); takeNote(2); takeNote(3);
       AT_HOME(true, handedOver[at] = true; lastReset = (at > lastReset -> at : lastReset))
    :: else
    fi;
#ifdef WITHOUT_EPOCH_BEFORE_ARRIVAL
    inUse[me] = at + 1;
#endif
    atomic {
#ifndef WITHOUT_MAJORITY_AFTER_GRANT
      !leaseIsOver[me];
#endif
      assert(at >= lastGranted);
      assert(holder == NOBODY || (expelled[holder] && died));
      holder = me; lastGranted = at; died = false
    };
    holder = (holder == me -> NOBODY : holder);
    if
    :: IS_HOME_LOST -> released[me] = true
    :: else ->
       /* The grant to a successor, which does not go through the home. */
       assert(expelled[me] || at >= lastReset);
       owner[at] = (IS_HOME_LOST -> owner[at] : NOBODY)
    fi;
    atomic { inUse[me] = 0; at = 0; goto done };
lost:
    atomic { inUse[me] = 0; at = 0; died = false; goto again };
done:
    skip
  } unless { atomic { epoch == MOVES && expelled[me] && timeout -> skip } }
}

#define EACH_MEMBER(step) for (pe : epoch + 1 .. PES - 1) { step }

/* The members mark, apply and fence one after the other, so each is sometimes ahead of another. */
active proctype log() {
  byte pe;
  do
  :: epoch < MOVES ->
     expelled[epoch] = true;
#ifdef WITHOUT_SEVERING_BEFORE_MOVE
     leaseIsOver[epoch] = true;
     EACH_MEMBER(atomic { applied[pe] = epoch + 1; severed[pe] = severed[pe] | 1 << epoch; fenced[pe] = severed[pe] });
#else
     EACH_MEMBER(severed[pe] = severed[pe] | 1 << epoch);
     leaseIsOver[epoch] = true;
     EACH_MEMBER(applied[pe] = epoch + 1);
     EACH_MEMBER(fenced[pe] = severed[pe]);
#endif
     epoch++
  :: else -> break
  od
}
