package org.shieldkv.client.internal.attest;

import com.sun.jna.Pointer;
import java.util.HexFormat;
import java.util.Map;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.text.Printable;
import org.slf4j.LoggerFactory;

/** Gramine's RA-TLS verifier, which has Intel's libraries check a quote. */
final class RaTls {
  /** {@code struct ra_tls_verify_callback_results} has 136. */
  private static final int RESULT_INTS = 64;

  /** A library has one callback for the whole process. This guards it, and {@link #reported}. */
  private static final Object LOCK = new Object();

  private static String reported = "";

  /** {@code verify_measurements_cb_t} */
  public interface Measurements extends com.sun.jna.Callback {
    int invoke(Pointer enclave, Pointer signer, Pointer product, Pointer version);
  }

  private static final Measurements NOTE =
      (enclave, signer, product, version) -> {
        reported = HexFormat.of().formatHex(enclave.getByteArray(0, Sha256.BYTES));
        return 0;
      };

  private final com.sun.jna.Function setCallback;
  private final com.sun.jna.Function verify;

  RaTls(String file) {
    try {
      // The DCAP verifier uses it without being linked to it.
      com.sun.jna.NativeLibrary.getInstance("libsgx_urts.so");
    } catch (UnsatisfiedLinkError e) {
      LoggerFactory.getLogger(RaTls.class).debug("The SGX runtime is not installed", e);
    }
    try {
      // RTLD_NOW: a missing symbol would otherwise end the process at the first call.
      com.sun.jna.NativeLibrary library =
          com.sun.jna.NativeLibrary.getInstance(
              file, Map.of(com.sun.jna.Library.OPTION_OPEN_FLAGS, 2));
      setCallback = library.getFunction("ra_tls_set_measurement_callback");
      verify = library.getFunction("ra_tls_verify_callback_extended_der");
    } catch (UnsatisfiedLinkError e) {
      throw new ShieldException(
          Reason.SETTINGS,
          "Gramine's verifier %s does not load; install gramine-ratls-dcap, or set shield.enclave.verifier"
              .formatted(Printable.of(file)),
          e);
    }
  }

  /** The MRENCLAVE of a genuine quote that binds the certificate's key. */
  String measurementProvenBy(byte[] certificate) throws Attestation.Refusal {
    int[] results = new int[RESULT_INTS];
    synchronized (LOCK) {
      reported = "";
      setCallback.invokeVoid(new Object[] {NOTE});
      int status = verify.invokeInt(new Object[] {certificate, (long) certificate.length, results});
      if (status != 0) {
        throw new Attestation.Refusal(
            "Gramine's verifier refuses its quote (status %s, step %s, DCAP results 0x%x and 0x%x)"
                .formatted(status, results[1], results[2], results[3]));
      }
      return reported;
    }
  }
}
