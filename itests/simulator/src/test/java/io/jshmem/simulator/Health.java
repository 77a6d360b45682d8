package io.jshmem.simulator;

import io.jshmem.control.Member;
import java.util.ArrayList;
import java.util.List;

/** Says what keeps a job from being whole. */
final class Health {
  private Health() {}

  static List<String> complaints(Cluster cluster) {
    List<String> complaints = new ArrayList<>();
    List<Node> acting = cluster.acting();
    if (acting.isEmpty()) {
      complaints.add("no program runs");
    }
    for (Pe pe : cluster.pes()) {
      if (pe.isRunning() && !pe.node().isActing()) {
        complaints.add(pe.node() + " is no member");
      }
    }
    for (Node node : acting) {
      if (!node.control().lease().isValid()) {
        complaints.add(node + " has no lease");
      }
      if (!node.state().isFenced()) {
        complaints.add(node + " waits for fencing");
      }
      if (node.state().round().isPresent()) {
        complaints.add(node + " is in a round");
      }
      for (Member member : node.state().memberTable().all()) {
        Node peer = cluster.run().nodeOf(member);
        // A PE that has closed is noted only once something waits for it.
        boolean isIn = member.isListening() && peer.departure() != Member.Status.GONE;
        if (isIn != peer.pe().node().isActing() || (isIn && !node.dataPlane().reaches(peer))) {
          complaints.add(node + " has " + peer + " as " + member.status() + " or unreachable");
        }
      }
    }
    return complaints;
  }
}
