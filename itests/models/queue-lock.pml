/*
 * QueueLock for three PEs, step for step. Each takes the lock twice, by tryAcquire or by acquire, and a
 * waiter may give up at any moment. A put of guarded data is in flight until it lands or is completed by a
 * quiet. Checked: one holder at a time, who sees the last holder's puts; nobody waits for ever; the queue
 * is empty at the end. Each WITHOUT_ switch removes one ordering, and the check must then fail.
 */
#define PES 3
#define ROUNDS 2
#define NOBODY 0

byte tail, holders, done, acquisitions, data;
bool leaving;
byte next[PES + 1], previous[PES + 1], departures[PES + 1];
bool granted[PES + 1];

/* The holder's put to the guarded data, while it is in flight. */
byte flyingData;

#define LAND_DATA if :: flyingData != 0 -> data = flyingData; flyingData = 0 :: else fi

inline compareSwap(word, expected, value) {
  atomic { swapped = (word == expected); word = (swapped -> value : word) }
}

inline release() {
  do
  :: atomic { other = next[me]; next[me] = NOBODY };
     if :: other != NOBODY -> granted[other] = true; break :: else fi;
#ifndef WITHOUT_COUNT_BEFORE_ATTEMPT
     seen = departures[me];
#endif
     compareSwap(tail, me, NOBODY);
     if :: swapped -> break :: else fi;
#ifdef WITHOUT_COUNT_BEFORE_ATTEMPT
     seen = departures[me];
#endif
     (next[me] != NOBODY || departures[me] != seen)
  od
}

/* Leaves `holding` true if it was too late. */
inline leave() {
  atomic { !leaving -> leaving = true };
  before = previous[me];
  compareSwap(next[before], me, NOBODY);
  holding = !swapped;
  if
  :: holding
  :: else ->
     compareSwap(tail, me, before);
     if
     :: swapped -> departures[before]++
     :: else ->
        (next[me] != NOBODY);
        atomic { other = next[me]; next[me] = NOBODY };
        previous[other] = before;
        next[before] = other
     fi
  fi;
  leaving = false;
  (!holding || granted[me])
}

active [PES] proctype pe() {
  byte me = _pid + 1, round, before, other, seen;
  bool swapped, holding;
  for (round : 1 .. ROUNDS) {
    if
    :: compareSwap(tail, NOBODY, me); holding = swapped
    :: atomic { before = tail; tail = me };
       holding = true;
       if
       :: before != NOBODY ->
#ifndef WITHOUT_RESET_BEFORE_LINK
          granted[me] = false;
#endif
          previous[me] = before;
          next[before] = me;
#ifdef WITHOUT_RESET_BEFORE_LINK
          granted[me] = false;
#endif
          if :: granted[me] :: true -> leave() fi
       :: else
       fi
    fi;
    if
    :: holding ->
       atomic { holders++; assert(holders == 1 && data == acquisitions); acquisitions++; flyingData = acquisitions };
#ifndef WITHOUT_QUIET_BEFORE_RELEASE
       atomic { LAND_DATA };
#endif
       holders--;
       release()
    :: else
    fi;
    atomic { before = 0; other = 0; seen = 0; swapped = false; holding = false }
  }
  atomic { done++; assert(done < PES || (tail == NOBODY && next[1] + next[2] + next[3] == 0)) }
}

active proctype network() {
end:
  do
  :: atomic { flyingData != 0 -> LAND_DATA }
  od
}
