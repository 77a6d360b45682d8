package io.jshmem.launcher.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.run.LaunchSpec;
import io.jshmem.launcher.run.LaunchSpec.JvmOptions;
import io.jshmem.launcher.run.PeJvmOption;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class LaunchRequestTest {
  private static final LaunchSpec SPEC =
      new LaunchSpec(
          8,
          false,
          "my app.jar",
          List.of("", "$(a) b;\n", "gr\u00f6\u00dfe \uD83D\uDE00", "x".repeat(100_000)),
          "lib/*",
          new JvmOptions(
              Map.of("jshmem.spml", "tcp", "jshmem.job.name", ""),
              List.of("-Xmx1g"),
              PeJvmOption.recording(5)),
          true);

  @Test
  void anAgentGetsExactlyWhatTheLauncherSent() throws IOException {
    LaunchRequest request = new LaunchRequest(SPEC, 4, 3, Map.of("JSHMEM_JOB_SECRET", "hush"));
    assertThat(LaunchRequest.decode(request.encode())).isEqualTo(request);
  }

  @Test
  void onlyTheHostOfPeZeroGetsInput() {
    assertThat(new LaunchRequest(SPEC, 0, 4, Map.of()).assignment().firstInput())
        .isEqualTo(ProcessBuilder.Redirect.PIPE);
    assertThat(new LaunchRequest(SPEC, 4, 4, Map.of()).assignment().firstInput().file())
        .hasName("null");
  }

  @Test
  void itsTextDoesNotShowTheSecret() {
    assertThat(new LaunchRequest(SPEC, 0, 1, Map.of("JSHMEM_JOB_SECRET", "hush")).toString())
        .doesNotContain("hush");
  }

  @Test
  void aRequestThatIsCutShortStartsNothing() {
    byte[] bytes = new LaunchRequest(SPEC, 0, 1, Map.of("JSHMEM_JOB_SECRET", "hush")).encode();
    assertThatThrownBy(() -> LaunchRequest.decode(Arrays.copyOf(bytes, bytes.length - 1)))
        .isInstanceOf(IOException.class);
  }
}
