/* TicketLock, for lock-recovery.pml: any wait may throw. A waiter may give up at any moment, and abandons its ticket. */
byte nextTicket, serving, abandoned;

inline zeroOwnPart() { skip }
inline zeroHomePart() { nextTicket = 0; serving = 0; abandoned = 0; spinLock = 0 }
inline tryAcquire() { AT_HOME(holding = (nextTicket == serving); nextTicket = nextTicket + holding) }

inline skipAbandoned() {
  AT_HOME(before = serving; other = before);
  do
  :: abandoned & (1 << other) -> AT_HOME(abandoned = abandoned & ~(1 << other); other++)
  :: else -> break
  od;
  AT_HOME(serving = serving + other - before; before = 0; other = 0);
  AT_HOME(spinLock = 0)
}

inline release() {
  AT_HOME(serving++);
  if :: AT_HOME_IF(abandoned == 0) :: AT_HOME_IF(abandoned != 0) -> takeSpinLock(); skipAbandoned() fi
}

inline acquire() {
  AT_HOME(seen = nextTicket; nextTicket++);
  if
  :: AT_HOME_IF(serving == seen) -> holding = true
  :: IS_BROKEN || GIVES_UP -> takeSpinLock(); AT_HOME(abandoned = abandoned | (1 << seen); seen = 0); skipAbandoned()
  fi
}
