package io.jshmem.bootstrap.hazelcast;

import io.jshmem.spi.support.Decoder;
import io.jshmem.spi.support.Encoder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Every PE's peer info in one round.
 *
 * @param nonces every PE's, in the first round only
 */
record InfoTable(String run, int round, List<String> nonces, List<Map<String, String>> infos) {
  static final String KEY = "table";

  /** Neighbours with the same peer info share one copy of it. */
  byte[] encode() {
    Encoder out = JoinState.header(0).putText(run).putInt(round);
    out.putAll(nonces, out::putText).putInt(infos.size());
    for (int first = 0, end = 0; first < infos.size(); first = end) {
      while (end < infos.size() && infos.get(end).equals(infos.get(first))) {
        end++;
      }
      out.putInt(end - first).putTexts(infos.get(first));
    }
    return out.toBytes();
  }

  /** Decodes authenticated bytes, unless they are of another version. */
  static Optional<InfoTable> decode(byte[] bytes) {
    return JoinState.afterHeader(bytes)
        .map(in -> new InfoTable(in.getText(), in.getInt(), in.getAll(in::getText), infos(in)));
  }

  private static List<Map<String, String>> infos(Decoder in) {
    List<Map<String, String>> infos = new ArrayList<>();
    for (int size = in.getInt(); infos.size() < size; ) {
      infos.addAll(Collections.nCopies(in.getInt(), in.getTexts()));
    }
    return List.copyOf(infos);
  }
}
