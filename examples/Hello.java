import io.jshmem.Shmem;
import io.jshmem.SymmetricLongs;

void main() {
  try (Shmem shmem = Shmem.init()) {
    SymmetricLongs sum = shmem.heap().longs(1); // one long on every PE
    sum.at(0).add(0, shmem.myPe()); // each PE adds its number to PE 0's
    shmem.barrierAll();
    if (shmem.myPe() == 0) IO.println(shmem.nPes() + " PEs, sum " + sum.local().get(0));
  }
}
