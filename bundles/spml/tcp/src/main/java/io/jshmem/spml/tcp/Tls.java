package io.jshmem.spml.tcp;

import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509TrustManager;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;
import org.wildfly.security.x500.cert.X509CertificateBuilder;

/**
 * TLS 1.3 with a key that lives as long as the transport. A source trusts only the certificate
 * whose fingerprint is in the target's address. The source itself is authenticated afterwards, by
 * the {@link TcpHandshake}.
 */
final class Tls {
  private static final String PROTOCOL = "TLSv1.3";

  private final SSLContext serving;
  private final String fingerprint;

  Tls() throws IOException {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair keys = generator.generateKeyPair();
      X509Certificate certificate = selfSigned(keys);
      fingerprint = fingerprintOf(certificate);
      serving = SSLContext.getInstance(PROTOCOL);
      serving.init(
          new KeyManager[] {new SingleKeyManager(keys.getPrivate(), certificate)},
          new TrustManager[0],
          null);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
    warmUp();
  }

  /** The JDK's TLS needs a certificate, but has no public API to make one. */
  static X509Certificate selfSigned(KeyPair keys) throws CertificateException {
    X500Principal name = new X500Principal("CN=jshmem");
    return new X509CertificateBuilder()
        .setIssuerDn(name)
        .setSubjectDn(name)
        // Valid from 1970 to 9999, so that the hosts' clocks do not matter.
        .setNotValidBefore(Instant.EPOCH.atZone(ZoneOffset.UTC))
        .setPublicKey(keys.getPublic())
        .setSigningKey(keys.getPrivate())
        .setSignatureAlgorithmName("SHA256withECDSA")
        .build();
  }

  String fingerprint() {
    return fingerprint;
  }

  ByteStream accept(SocketChannel channel) throws IOException {
    return new TlsStream(channel, engine(serving, false));
  }

  static ByteStream connect(SocketChannel channel, String fingerprint) throws IOException {
    return new TlsStream(channel, connecting(fingerprint));
  }

  /**
   * Performs one handshake in memory. A JVM's first handshake can take seconds, and on a real
   * connection the peer would count them against its time-out.
   */
  private void warmUp() throws IOException {
    SSLEngine source = connecting(fingerprint);
    SSLEngine target = engine(serving, false);
    int size = 2 * source.getSession().getPacketBufferSize();
    ByteBuffer toTarget = ByteBuffer.allocate(size);
    ByteBuffer toSource = ByteBuffer.allocate(size);
    source.beginHandshake();
    target.beginHandshake();
    boolean moved = true;
    while (moved) {
      moved = step(source, toSource, toTarget) || step(target, toTarget, toSource);
    }
  }

  /** Takes the next step of a handshake between buffers, and returns whether there was one. */
  private static boolean step(SSLEngine engine, ByteBuffer in, ByteBuffer out) throws IOException {
    return switch (engine.getHandshakeStatus()) {
      case NEED_TASK -> {
        engine.getDelegatedTask().run();
        yield true;
      }
      case NEED_WRAP -> engine.wrap(ByteBuffer.allocate(0), out).bytesProduced() > 0;
      case NEED_UNWRAP -> {
        int consumed = engine.unwrap(in.flip(), ByteBuffer.allocate(in.capacity())).bytesConsumed();
        in.compact();
        yield consumed > 0;
      }
      default -> false;
    };
  }

  private static SSLEngine connecting(String fingerprint) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance(PROTOCOL);
      context.init(
          new KeyManager[0], new TrustManager[] {new PinningTrustManager(fingerprint)}, null);
      return engine(context, true);
    } catch (GeneralSecurityException e) {
      throw unavailable(e);
    }
  }

  private static SSLEngine engine(SSLContext context, boolean connects) {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(connects);
    engine.setEnabledProtocols(new String[] {PROTOCOL});
    return engine;
  }

  private static IOException unavailable(GeneralSecurityException cause) {
    return new IOException(
        "this JVM lacks TLS 1.3 with ECDSA on P-256, which spml.tcp.tls or an untrusted job.network needs: "
            + cause,
        cause);
  }

  private static String fingerprintOf(X509Certificate certificate) throws CertificateException {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded()));
    } catch (NoSuchAlgorithmException e) {
      throw new CertificateException(e);
    }
  }

  private static final class PinningTrustManager implements X509TrustManager {
    private final String fingerprint;

    PinningTrustManager(String fingerprint) {
      this.fingerprint = fingerprint;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (!fingerprintOf(chain[0]).equals(fingerprint)) {
        throw new CertificateException("the certificate is not the one in the PE's address");
      }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("sources have no certificates");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }

  private static final class SingleKeyManager extends X509ExtendedKeyManager {
    private static final String ALIAS = "pe";

    private final PrivateKey key;
    private final X509Certificate certificate;

    SingleKeyManager(PrivateKey key, X509Certificate certificate) {
      this.key = key;
      this.certificate = certificate;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(
        String type, Principal[] issuers, SSLEngine engine) {
      return type.equals(key.getAlgorithm()) ? ALIAS : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
      return new X509Certificate[] {certificate};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
      return key;
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
      return new String[] {ALIAS};
    }

    @Override
    public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
      return null;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
      return new String[0];
    }

    @Override
    public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
      return null;
    }
  }
}
