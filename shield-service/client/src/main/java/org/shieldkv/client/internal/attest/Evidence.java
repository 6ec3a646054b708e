package org.shieldkv.client.internal.attest;

import com.google.common.primitives.Bytes;
import java.nio.ByteBuffer;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1OctetString;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;

/**
 * The certificate extension of interoperable RA-TLS, which Gramine's verifier reads: in CBOR,
 * {@code 60000([quote, claims])}. The claims hold the hash of the certificate's key, and the quote
 * holds the hash of the claims. Only the one encoding that is written here is accepted.
 */
public final class Evidence {
  public static final String OID = "2.23.133.5.4.9";
  public static final int REPORT_DATA_BYTES = 64;

  // In sgx_quote_t.
  public static final int FLAGS_AT = 96;
  public static final int MEASUREMENT_AT = 112;
  public static final int REPORT_DATA_AT = 368;
  public static final int MIN_QUOTE_BYTES = 436;

  private static final int DEBUG_FLAG = 2;
  private static final int MAX_QUOTE_BYTES = 0xFFFF;

  /** The tag, an array of two, and a byte string whose length follows in two bytes. */
  private static final byte[] START = HexFormat.of().parseHex("d9ea60" + "82" + "59");

  /** {@code {"pubkey-hash": bytes([1, bytes(32)])}}, where 1 is SHA-256. */
  private static final byte[] CLAIMS_START =
      HexFormat.of().parseHex("a1" + "6b7075626b65792d68617368" + "5824" + "8201" + "5820");

  private static final byte SHORT_BYTE_STRING = 0x58;

  private final byte[] quote;

  private Evidence(byte[] quote) {
    this.quote = quote;
  }

  /** What the quote for {@code key} must report. */
  public static byte[] reportDataFor(PublicKey key) {
    return Arrays.copyOf(Sha256.digest(claimsFor(key)), REPORT_DATA_BYTES);
  }

  public static byte[] encode(byte[] quote, PublicKey key) {
    if (quote.length < MIN_QUOTE_BYTES || quote.length > MAX_QUOTE_BYTES) {
      throw new ShieldException(
          Reason.UNSUPPORTED,
          "The platform's quote has " + quote.length + " bytes, which no DCAP quote has");
    }
    byte[] claims = claimsFor(key);
    return ByteBuffer.allocate(START.length + Short.BYTES + quote.length + 2 + claims.length)
        .put(START)
        .putShort((short) quote.length)
        .put(quote)
        .put(SHORT_BYTE_STRING)
        .put((byte) claims.length)
        .put(claims)
        .array();
  }

  /** Checks that the quote is for the certificate's key, but not that it is genuine. */
  static Evidence in(X509Certificate certificate) throws Attestation.Refusal {
    byte[] extension = certificate.getExtensionValue(OID);
    if (extension == null) {
      throw new Attestation.Refusal("its certificate has no quote, so it does not run on SGX");
    }
    return decode(ASN1OctetString.getInstance(extension).getOctets(), certificate.getPublicKey());
  }

  static Evidence decode(byte[] encoded, PublicKey key) throws Attestation.Refusal {
    int start = START.length + Short.BYTES;
    int length =
        encoded.length < start
            ? 0
            : Short.toUnsignedInt(ByteBuffer.wrap(encoded).getShort(START.length));
    if (length < MIN_QUOTE_BYTES || start + length > encoded.length) {
      throw new Attestation.Refusal("the quote in its certificate is malformed");
    }
    byte[] quote = Arrays.copyOfRange(encoded, start, start + length);
    if (!Arrays.equals(encoded, encode(quote, key))
        || !Arrays.equals(
            reportDataFor(key),
            Arrays.copyOfRange(quote, REPORT_DATA_AT, REPORT_DATA_AT + REPORT_DATA_BYTES))) {
      throw new Attestation.Refusal("its quote is not for its TLS key");
    }
    return new Evidence(quote);
  }

  String measurement() {
    return HexFormat.of().formatHex(quote, MEASUREMENT_AT, MEASUREMENT_AT + Sha256.BYTES);
  }

  boolean isDebug() {
    return (quote[FLAGS_AT] & DEBUG_FLAG) != 0;
  }

  private static byte[] claimsFor(PublicKey key) {
    return Bytes.concat(CLAIMS_START, Sha256.digest(key.getEncoded()));
  }
}
