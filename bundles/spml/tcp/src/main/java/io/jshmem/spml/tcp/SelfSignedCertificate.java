package io.jshmem.spml.tcp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;

/**
 * Makes the self-signed certificate of a fresh P-256 key, by putting that key and a new signature
 * into a fixed certificate.
 *
 * <p>The JDK's TLS needs a certificate but has no public API to build one. A library for that
 * (Bouncy Castle, WildFly Elytron) brings its dependencies too, and every PE copies this bundle at
 * its start, with or without TLS. No encoder is needed either: peers pin the certificate's hash and
 * read only the key, and every P-256 key has the same length.
 */
final class SelfSignedCertificate {
  /**
   * CN=jshmem, valid from 1970 to 9999 so that the hosts' clocks do not matter. Any self-signed
   * P-256 certificate would do. Its own key is replaced, and so is never trusted.
   */
  private static final String TEMPLATE =
      """
      -----BEGIN CERTIFICATE-----
      MIIBCzCBsgIBATAKBggqhkjOPQQDAjARMQ8wDQYDVQQDEwZqc2htZW0wIBcNNzAw
      MTAxMDAwMDAwWhgPOTk5OTEyMzEyMzU5NTlaMBExDzANBgNVBAMTBmpzaG1lbTBZ
      MBMGByqGSM49AgEGCCqGSM49AwEHA0IABNb64sJrpKME3SblqETY1BkbyaFfuFbw
      7bBbkADWSLROJXNMfPDevXMdDTAYaq2Q6c34cC+srr4rfbGy1qUFwzswCgYIKoZI
      zj0EAwIDSAAwRQIgLmYieclE/qj96mh8MJ+19Uy6y9ZIK1oCQvYE2GqjvfYCIQCd
      4wkDz9XnNCYphnqiQr4wycQXJ7mwoL3JvU4Mhnyreg==
      -----END CERTIFICATE-----
      """;

  private SelfSignedCertificate() {}

  static X509Certificate certificate(KeyPair keys) throws GeneralSecurityException {
    X509Certificate template = parse(TEMPLATE);
    X509Certificate unsigned =
        replace(template, template.getPublicKey().getEncoded(), keys.getPublic().getEncoded());
    Signature signer = Signature.getInstance(template.getSigAlgName());
    signer.initSign(keys.getPrivate());
    byte[] signature;
    // ECDSA signatures are random and vary in length. Half of them have that of the template's.
    do {
      signer.update(unsigned.getTBSCertificate());
      signature = signer.sign();
    } while (signature.length != template.getSignature().length);
    return replace(unsigned, template.getSignature(), signature);
  }

  private static X509Certificate replace(X509Certificate certificate, byte[] part, byte[] with)
      throws CertificateException {
    if (part.length != with.length) {
      throw new CertificateException(
          "a field of " + with.length + " bytes cannot replace one of " + part.length);
    }
    return parse(text(certificate.getEncoded()).replace(text(part), text(with)));
  }

  /** Returns one character for each byte. */
  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static X509Certificate parse(String bytes) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)));
  }
}
