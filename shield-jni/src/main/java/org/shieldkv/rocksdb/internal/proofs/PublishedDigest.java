package org.shieldkv.rocksdb.internal.proofs;

import java.util.List;
import org.shieldkv.internal.proofs.Decoder;
import org.shieldkv.internal.proofs.DigestStatement;
import org.shieldkv.internal.proofs.Encoder;
import org.shieldkv.internal.proofs.SignedDigest;
import org.shieldkv.rocksdb.internal.Edit;

/** A digest that can still be proved against, and its runs, newest first. */
record PublishedDigest(SignedDigest digest, List<Run> runs) {
  static PublishedDigest read(byte[] note) {
    Decoder in = new Decoder("A stored digest", note);
    return new PublishedDigest(
        SignedDigest.parse(in.sized(SignedDigest.MAX_BYTES)), Run.readAll(in));
  }

  DigestStatement statement() {
    return digest.statement();
  }

  Edit toEdit() {
    return new Edit(
        PageLayout.digest(statement().sequence()),
        Run.writeAll(runs, new Encoder().sized(digest.toBytes())).toBytes());
  }
}
