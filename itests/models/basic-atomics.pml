/*
 * SoftwareAtomics over EisenbergMcGuireLock for three PEs, read by read. Each adds to one word twice. A
 * put is in flight until it lands or is completed by a quiet, and reads overtake it. Checked: one PE at
 * a time is inside, no update is lost, and from every state in which a PE waits somebody can go on.
 * With DEATH, PE 0 stops at any step, and later the target lowers its flag.
 * Each WITHOUT_ switch removes one ordering, and the check must then fail.
 */
#define PES 3
#ifndef ROUNDS
#define ROUNDS 2
#endif
#define IDLE 0
#define WAITING 1
#define ACTIVE 2

/* The target's words: the PEs' flags, the turn, and the word that is added to. */
#define TURN PES
#define WORD (PES + 1)
byte memory[PES + 2];
byte inside, done, added;

bool dead;

/* Each PE's puts in flight, as the value plus one. Those to different words land in any order. */
byte flying[PES * (PES + 2)];
#define FLYING(pe, word) flying[(pe) * (PES + 2) + word]
#define LAND(pe, word) if :: FLYING(pe, word) != 0 -> memory[word] = FLYING(pe, word) - 1; FLYING(pe, word) = 0 :: else fi

/* What firstAhead() returns if nothing changes while it reads. A PE that is behind sleeps until this holds. */
#define BUSY(k) (memory[(memory[TURN] + k) % PES] != IDLE)
#define IS_FIRST (memory[TURN] == me || (!BUSY(0) && ((memory[TURN] + 1) % PES == me || !BUSY(1))))

inline put(word, value) { FLYING(me, word) = value + 1 }
inline write(word, value) { atomic { FLYING(me, word) = 0; memory[word] = value } }

active [PES] proctype pe() {
  byte me = _pid, round, other;
  bool entered;
  { for (round : 1 .. ROUNDS) {
    do
    :: write(me, WAITING);
       other = memory[TURN];
       do
       :: other == me -> break
       :: other != me && memory[other] == IDLE -> other = (other + 1) % PES
       :: other != me && memory[other] != IDLE -> IS_FIRST; other = memory[TURN]
       od;
#ifdef WITHOUT_QUIET_AFTER_ACTIVE
       put(me, ACTIVE);
#else
       write(me, ACTIVE);
#endif
       entered = true;
       for (other : 0 .. PES - 1) {
         entered = entered && (other == me || memory[other] != ACTIVE)
       }
       other = memory[TURN];
       if :: entered && (other == me || memory[other] == IDLE) -> break :: else fi
    od;
    write(TURN, me);

    atomic { assert(inside == 0); inside = me + 1 };
    other = memory[WORD];
#ifdef WITHOUT_QUIET_AFTER_UPDATE
    atomic { put(WORD, other + 1); added++ };
#else
    atomic { write(WORD, other + 1); added++ };
#endif
    inside = 0;

    other = (me + 1) % PES;
    do :: memory[other] == IDLE -> other = (other + 1) % PES :: else -> break od;
    write(TURN, other);
    write(me, IDLE);
    atomic { other = 0; entered = false }
  } } unless {
    atomic { me == 0 && dead -> inside = (inside == 1 -> 0 : inside); other = 0; round = 0; entered = false }
  };
  atomic { LAND(me, WORD); done++; assert(done < PES || memory[WORD] == added) }
}

#ifdef DEATH
active proctype fate() {
  dead = true;
  inside != 1;
#ifndef WITHOUT_LOWERING_THE_FLAG
  memory[0] = IDLE
#endif
}
#endif

active [PES] proctype network() {
  byte from = _pid % PES;
end:
  do
  :: atomic { FLYING(from, from) != 0 -> LAND(from, from) }
  :: atomic { FLYING(from, WORD) != 0 -> LAND(from, WORD) }
  od
}
