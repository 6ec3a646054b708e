package org.shieldkv.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.internal.format.Verification.Damage;

/** Reads a whole log, going on after damage, and looks at what lies beyond its end. */
final class LogVerifier {

  private LogVerifier() {}

  static Verification verify(PositionedInput input, FileKey key) throws IOException {
    LogCursor cursor = new LogCursor(input, key);
    List<Damage> damage = new ArrayList<>();
    long contentBytes = 0;
    for (boolean more = true; more; ) {
      try {
        more = cursor.next();
        contentBytes = damage.isEmpty() ? cursor.point().offset() : contentBytes;
      } catch (DamageException e) {
        damage.add(Damage.of(e));
        Mark resume = cursor.marks().first(e.position(), any -> true);
        if (resume == null || damage.size() == Verification.MAX_DAMAGE) {
          return new Verification(contentBytes, damage, false, 0);
        }
        cursor.moveTo(resume);
      }
    }
    long unreadable = countNonZero(input, cursor.point().position());
    return new Verification(contentBytes, damage, cursor.isSealed(), unreadable);
  }

  static long countNonZero(PositionedInput input, long from) throws IOException {
    byte[] block = new byte[Frames.BLOCK_BYTES];
    long count = 0;
    long size = input.size();
    for (long start = from; start < size; start = Frames.blockEnd(start)) {
      int length = Frames.readRestOfBlock(input, start, block);
      for (int i = 0; i < length; i++) {
        count += block[i] == 0 ? 0 : 1;
      }
    }
    return count;
  }
}
