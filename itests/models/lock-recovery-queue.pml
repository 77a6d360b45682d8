/* QueueLock, for lock-recovery.pml: any access and any wait may throw. A waiter may give up at any moment. */
byte tail, next[PES + 1], previous[PES + 1], departures[PES + 1];
bool granted[PES + 1];

#define COMPARE_SWAP(word, expected, value) swapped = (word == expected); word = (swapped -> value : word)

inline zeroOwnPart() { atomic { next[me] = 0; previous[me] = 0; departures[me] = 0; granted[me] = false } }
inline zeroHomePart() { tail = 0; spinLock = 0 }
inline tryAcquire() { AT_HOME(COMPARE_SWAP(tail, 0, me); holding = swapped) }

inline release() {
  do
  :: atomic { other = next[me]; next[me] = 0 };
     if :: other != 0 -> AT(other, granted[other] = true); break :: else fi;
     seen = departures[me];
     AT_HOME(COMPARE_SWAP(tail, me, 0));
     if :: swapped -> break :: else fi;
     AWAIT(next[me] != 0 || departures[me] != seen)
  od
}

inline unlink() {
  takeSpinLock();
  before = previous[me];
  AT(before, COMPARE_SWAP(next[before], me, 0); holding = !swapped);
  if
  :: holding
  :: else ->
     AT_HOME(COMPARE_SWAP(tail, me, before));
     if
     :: swapped -> AT(before, departures[before]++)
     :: else ->
        AWAIT(next[me] != 0);
        atomic { other = next[me]; next[me] = 0 };
        AT(other, previous[other] = before);
        AT(before, next[before] = other)
     fi
  fi;
  AT_HOME(spinLock = 0; before = 0; other = 0; swapped = false);
  if :: holding -> AWAIT(granted[me]) :: else fi
}

inline acquire() {
  AT_HOME(before = tail; tail = me; holding = true);
  if
  :: before != 0 ->
     atomic { granted[me] = false; previous[me] = before };
     AT(before, next[before] = me; before = 0);
     if
     :: granted[me]
     :: IS_BROKEN || GIVES_UP ->
        unlink();
        if :: holding && IS_BROKEN -> release(); goto broken :: skip fi
     fi
  :: else
  fi
}
