/* TicketLine, for lock-recovery.pml: any wait may throw. A waiter may give up at any moment, and leaves a gap. */
byte drawn, serving, gaps;

inline zeroOwnPart() { skip }
inline zeroHomePart() { drawn = 0; serving = 0; gaps = 0; latch = 0 }
inline tryAcquire() { AT_HOME(holding = (drawn == serving); drawn = drawn + holding) }

inline skipGap() {
  AT_HOME(before = serving; other = before);
  do
  :: gaps & (1 << other) -> AT_HOME(gaps = gaps & ~(1 << other); other++)
  :: else -> break
  od;
  AT_HOME(serving = serving + other - before; before = 0; other = 0);
  AT_HOME(latch = 0)
}

inline release() {
  AT_HOME(serving++);
  if :: AT_HOME_IF(gaps == 0) :: AT_HOME_IF(gaps != 0) -> takeLatch(); skipGap() fi
}

inline acquire() {
  AT_HOME(seen = drawn; drawn++);
  if
  :: AT_HOME_IF(serving == seen) -> holding = true
  :: IS_BROKEN || GIVES_UP -> takeLatch(); AT_HOME(gaps = gaps | (1 << seen); seen = 0); skipGap()
  fi
}
