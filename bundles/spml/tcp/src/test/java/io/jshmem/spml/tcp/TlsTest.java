package io.jshmem.spml.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jshmem.spi.Endpoint;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class TlsTest {
  @Test
  void aCertificateHasTheFreshKeyAndIsSignedByIt() throws GeneralSecurityException {
    for (int round = 0; round < 5; round++) {
      KeyPair keys = keys();
      X509Certificate certificate = Tls.selfSigned(keys);
      assertThat(certificate.getPublicKey()).isEqualTo(keys.getPublic());
      certificate.verify(keys.getPublic());
      assertThat(certificate.getNotBefore().toInstant()).isEqualTo(Instant.EPOCH);
      assertThat(certificate.getNotAfter()).isAfter("9000-01-01");
    }
  }

  @Test
  void aTargetWhoseCertificateIsNotThePinnedOneIsSentNothing() {
    Map<String, String> tls = Map.of("spml.tcp.tls", "true", "spml.tcp.timeout", "200ms");
    try (TcpTestPe target = new TcpTestPe(1, "secret", Map.of("spml.tcp.tls", "true"));
        TcpTestPe source = new TcpTestPe(0, "secret", tls)) {
      TcpAddress real = target.address();
      assertThat(real.fingerprint()).isNotEqualTo(source.address().fingerprint());
      String told =
          new TcpAddress(real.token(), real.host(), source.address().fingerprint(), real.sockets())
              .text();
      Endpoint route = (Endpoint) source.transport.connect(1, told).orElseThrow();
      route.store(0, 8, 1);
      TcpTestPe.await(() -> route.health() == Endpoint.Health.BROKEN);
      assertThat(target.word(0)).isZero();
    }
  }

  private static KeyPair keys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }
}
