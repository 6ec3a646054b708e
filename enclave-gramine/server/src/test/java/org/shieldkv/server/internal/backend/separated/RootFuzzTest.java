package org.shieldkv.server.internal.backend.separated;

import static org.assertj.core.api.Assertions.assertThat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.testing.Fuzzer;
import java.nio.file.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/** Any bytes are refused as a store's anchor record, or are written back as they were. */
class RootFuzzTest {

@Test void fuzz(@TempDir Path scratch) throws Exception {
 new Fuzzer(RootFuzzTest.class, scratch).seed(Root.NONE.toBytes()).run(500_000);
}

public static void fuzzerTestOneInput(byte[] input) {
 try {
   assertThat(Root.parse(input).toBytes()).isEqualTo(input.length == 0 ? Root.NONE.toBytes() : input);
 } catch (ShieldException refusal) {
   assertThat(refusal.reason()).isIn(Reason.CONFLICT, Reason.UNSUPPORTED);
 }
}
}
