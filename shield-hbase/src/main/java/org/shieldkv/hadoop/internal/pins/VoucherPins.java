package org.shieldkv.hadoop.internal.pins;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.crypto.Sha256;
import org.shieldkv.internal.format.Token;

/**
 * The pins of {@link Zone#VOUCHED}. Each is a small file beside its own, whose token follows from
 * the path. It is written before the file comes, and deleted after it has gone.
 */
record VoucherPins(PinnedRoot tree) implements ZonePins {
  private static final int ATTEMPTS = 3;

  @Override
  public <T> T checked(Path path, Check<T> check) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return check.run(expected(path));
      } catch (ShieldException e) {
        if (!ExpectedPins.isMismatch(e) || attempt == ATTEMPTS) {
          throw e;
        }
        if (tree.adopts() && attempt == ATTEMPTS - 1) {
          adopt(path);
        }
      }
    }
  }

  @Override
  public void written(Path path, Pin pin, Map<Path, Pin> siblings) throws IOException {
    // Whoever had the voucher of an earlier length could put it back.
    if (pin.isFinal()) {
      arriving(path, pin, true);
    }
  }

  @Override
  public void arriving(Path path, Pin pin, boolean replaces) throws IOException {
    tree.storage.replace(voucherOf(path), PinStorage.Kind.VOUCHER, tokenOf(path), toBytes(pin));
  }

  @Override
  public void left(Path path, List<Pin> pins) throws IOException {
    tree.storage.fs().delete(voucherOf(path), false);
  }

  private ExpectedPins expected(Path path) throws IOException {
    try {
      PinStorage.SmallFile<Pin> voucher =
          tree.storage.read(voucherOf(path), PinStorage.Kind.VOUCHER, Pin::read);
      if (voucher.token().matches(tokenOf(path))) {
        return new ExpectedPins(List.of(voucher.content()), true, false, tree.admitsRooted());
      }
    } catch (FileNotFoundException e) {
      if (tree.storage.fs().getFileStatus(path).isDirectory()) {
        throw new FileNotFoundException("Path is not a file: " + path);
      }
    }
    throw ExpectedPins.mismatch(
        path, "has no voucher, so it is unfinished or HBase has not put it there");
  }

  /** A voucher that the file's writer brings meanwhile is the better one. */
  private void adopt(Path path) throws IOException {
    boolean replaces = tree.storage.stat(voucherOf(path)).isPresent();
    Pin pin = tree.asFound(path);
    tree.adopted.add(path);
    if (replaces) {
      arriving(path, pin, true);
    } else {
      tree.storage.publish(voucherOf(path), PinStorage.Kind.VOUCHER, tokenOf(path), toBytes(pin));
    }
  }

  /** It is bound to the nearest folder that has a list. */
  private Token tokenOf(Path path) throws IOException {
    String relative = tree.relative(path);
    return Zone.isInPool(relative)
        ? tree.token().derive("shield 2 voucher " + relative)
        : tree.lists
            .read(path.getParent())
            .pin()
            .token()
            .derive("shield 2 voucher " + path.getName());
  }

  private static Path voucherOf(Path path) {
    return new Path(path.getParent(), PinStorage.VOUCHER + Sha256.hex(path.getName(), 16));
  }

  private static ByteBuffer toBytes(Pin pin) {
    ByteBuffer bytes = PinStorage.buffer(Pin.BYTES);
    pin.write(bytes);
    return bytes.flip();
  }
}
