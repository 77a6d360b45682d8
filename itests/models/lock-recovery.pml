/*
 * RecoverableLock and its LockRecoveryState over QueueLock, or with TICKET over TicketLock, for three PEs and a home. PE 1 may
 * die at any step. It may also be declared dead and go on, until one place after the other refuses it. A recovery
 * may have been begun by an earlier death, so PE 1 can die in a repair too. Checked: one holder at a time reaches
 * the home; whoever follows a dead holder is told; no survivor waits for ever. Each WITHOUT_ switch removes one
 * precaution, and the check must then fail.
 */
#define PES 3
#define HOME 0
#define VICTIM 1

/* All of these at once would take too long, so each check sets some. */
#ifndef TWICE
#define TWICE 0 /* How many PEs take the lock twice. */
#endif
#ifndef QUITTER
#define QUITTER 0 /* The PE that may give up. */
#endif
#ifndef RECOVERING
#define RECOVERING false /* Whether an earlier death has begun a recovery. */
#endif
#define ROUNDS (1 + (me > PES - TWICE))
#define GIVES_UP (me == QUITTER)

#define AWAY 0
#define QUEUEING 1
#define PARKED 2
#define HOLDING 3

/* The recovery state. Its counts are cut down to what they decide: the order of arrivals, and who has seen the last generation. */
byte phase[PES + 1], place[PES + 1], places;
bool recovering = RECOVERING, reopened[PES + 1], stale[PES + 1], settled, holderDied;

/* Where the victim is refused, and so known to have failed; and who is using the lock. */
bool refused[PES + 1];
byte holder;

#define VICTIM_IS_OPEN (phase[VICTIM] != AWAY && !settled)
#define IS_BROKEN (recovering || (refused[me] && VICTIM_IS_OPEN))
#ifdef WITHOUT_OWN_FENCING
#define MAY_USE_QUEUE true
#else
#define MAY_USE_QUEUE (me == VICTIM || refused[me] || !refused[HOME])
#endif

/* One access to the memory of the home or of a PE. */
#define AT_HOME(step) atomic { (me != VICTIM || !refused[HOME]); step }
#define AT(pe, step) atomic { (me != VICTIM || !refused[pe]); \
  if :: pe == VICTIM && refused[me] -> goto broken :: else -> step fi }
#define AWAIT(condition) if :: AT_HOME_IF(condition) :: AT_HOME_IF(IS_BROKEN) -> goto broken fi
#define AT_HOME_IF(condition) ((me != VICTIM || !refused[HOME]) && (condition))

/* The spin lock that lets one waiter leave at a time. */
byte spinLock;
inline takeSpinLock() {
  if :: atomic { AT_HOME_IF(spinLock == 0) -> spinLock = me } :: AT_HOME_IF(spinLock != 0 && IS_BROKEN) -> goto broken fi
}

#ifdef TICKET
#include "lock-recovery-ticket.pml"
#else
#include "lock-recovery-queue.pml"
#endif

#ifdef WITHOUT_FENCING_AT_HOME
#define IS_FENCED(pe) (pe == VICTIM && refused[me])
#else
#define IS_FENCED(pe) (pe == VICTIM && refused[HOME])
#endif
#define IS_BEHIND(pe) (pe == me || phase[pe] == AWAY || (phase[pe] == PARKED && place[pe] > place[me]) || IS_FENCED(pe))
#define MOVE_UP(pe) place[pe] = (place[me] > 0 && place[pe] > place[me] -> place[pe] - 1 : place[pe])

inline forgetPlace() {
  MOVE_UP(1); MOVE_UP(2); MOVE_UP(3); places = places - (place[me] > 0); place[me] = 0; reopened[me] = false
}

inline forgetLocals() { before = 0; other = 0; seen = 0; swapped = false; holding = false }

inline takeOver() {
  AT_HOME(phase[me] = HOLDING; forgetPlace());
  AT_HOME(if :: IS_FENCED(VICTIM) && VICTIM_IS_OPEN -> holderDied = holderDied || phase[VICTIM] == HOLDING; settled = true :: else fi);
  AT_HOME(died = holderDied; holderDied = false);
  if
  :: foundRecovery && MAY_USE_QUEUE ->
     zeroOwnPart();
     AT_HOME(zeroHomePart(); foundRecovery = false);
     tryAcquire();
     AT_HOME(recovering = false; swapped = false;
             for (other : 1 .. PES) { reopened[other] = place[other] > 0; stale[other] = other != me }; other = 0)
  :: else -> foundRecovery = false
  fi
}

active [PES] proctype pe() {
  byte me = _pid + 1, round, before, other, seen;
  bool foundRecovery, swapped, holding, releasing, died;
  {
    do
    :: round == ROUNDS -> break
    :: else ->
arrive:
#ifdef WITHOUT_RECORD_BEFORE_ARRIVAL
       AT_HOME(phase[me] = AWAY; forgetPlace());
#else
       AT_HOME(phase[me] = QUEUEING; forgetPlace());
#endif
       AT_HOME(foundRecovery = recovering; places++; place[me] = places);
       atomic {
         if :: foundRecovery -> goto park :: !foundRecovery && stale[me] && !MAY_USE_QUEUE -> goto broken :: else fi;
         if :: stale[me] -> zeroOwnPart(); stale[me] = false :: else fi
       };
       acquire();
       atomic { if :: !holding && IS_BROKEN -> goto broken :: !holding && !IS_BROKEN -> goto leave :: else fi };
       AT_HOME(phase[me] = HOLDING);
       AT_HOME(if :: recovering -> goto park :: else -> forgetPlace(); goto hold fi);
broken:
       AT_HOME(spinLock = (spinLock == me -> 0 : spinLock); forgetLocals());
       AT_HOME(recovering = true; if :: releasing -> goto leave :: else fi);
park:
       AT_HOME(phase[me] = PARKED; forgetLocals());
       AT_HOME_IF(IS_BEHIND(1) || reopened[me]);
       AT_HOME_IF(IS_BEHIND(2) || reopened[me]);
       AT_HOME_IF(IS_BEHIND(3) || reopened[me]);
       AT_HOME(if :: reopened[me] -> foundRecovery = false; goto arrive :: else fi);
       takeOver();
hold:
       /* A hold that comes after its caller has gone is passed on unused, with the news of a death. */
       if
       :: GIVES_UP && died ->
#ifndef WITHOUT_NEWS_PASSED_ON
          AT_HOME(holderDied = true);
          AT_HOME(recovering = true);
#endif
          died = false;
          goto unlock
       :: skip
       fi;
       AT_HOME(assert(holder == 0 || (holder == VICTIM && refused[HOME] && died)); holder = me; died = false);
unlock:
       AT_HOME(holder = (holder == me -> 0 : holder); releasing = true; if :: !holding -> goto leave :: else -> phase[me] = QUEUEING fi);
       release();
leave:
       AT_HOME(phase[me] = AWAY; round++; releasing = false; forgetPlace(); forgetLocals())
    od
  } unless {
    atomic {
      me == VICTIM && refused[HOME] && refused[2] && refused[3] ->
      forgetLocals(); foundRecovery = false; releasing = false; died = false; round = 0
    }
  }
}

/* To the others, a PE that has ended is one that takes no more steps until it is refused everywhere. */
active proctype fate() {
  
  if
  :: skip
  :: if
     :: refused[HOME] = true; refused[2] = true; refused[3] = true
     :: refused[2] = true; refused[HOME] = true; refused[3] = true
     :: refused[2] = true; refused[3] = true; refused[HOME] = true
     fi
  fi
}
