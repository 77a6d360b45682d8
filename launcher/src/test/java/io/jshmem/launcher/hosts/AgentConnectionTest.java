package io.jshmem.launcher.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jshmem.launcher.protocol.LauncherMessage;
import io.jshmem.launcher.protocol.LauncherMessage.Kind;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

final class AgentConnectionTest {
  @Test
  void eachWriteToAStreamArrivesAsAMessageOfItsKind() throws IOException {
    ByteArrayOutputStream wire = new ByteArrayOutputStream();
    AgentConnection agent = new AgentConnection(InputStream.nullInputStream(), wire);
    agent.stream(Kind.OUT).write("abcd".getBytes(UTF_8), 1, 2);
    agent.stream(Kind.ERR).write('!');
    AgentConnection launcher =
        new AgentConnection(
            new ByteArrayInputStream(wire.toByteArray()), OutputStream.nullOutputStream());
    assertThat(List.of(launcher.receive(), launcher.receive()))
        .map(message -> message.kind() + " " + message.text())
        .containsExactly("OUT bc", "ERR !");
  }

  @Test
  void onlyTheReceiverLearnsOfABrokenConnection() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    AgentConnection connection = new AgentConnection(InputStream.nullInputStream(), closed);
    connection.send(new LauncherMessage(Kind.JOINING, 0));
    assertThatThrownBy(connection::receive).isInstanceOf(EOFException.class);
  }
}
