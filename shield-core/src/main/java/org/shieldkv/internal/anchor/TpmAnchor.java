package org.shieldkv.internal.anchor;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.shieldkv.RollbackException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.settings.Passphrases;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;

/**
 * Records in a file that need not be trusted, kept fresh by a TPM's monotonic counter. The NV index
 * after the counter holds the key that authenticates the file, and the count at which that began.
 *
 * <p>The file is written for the next count, and then the counter moves. A crash between the two
 * leaves a file that an attacker could hide, and bring back in place of another with that count. So
 * each update first spends one count on the records as they were, as in Strackx and Piessens's
 * Ariadne: no other file can exist for the count after it.
 */
final class TpmAnchor implements Anchor {

  private static final int MAX_PASSWORD_BYTES = 32;
  private static final int KEY_BYTES = 32;

  private interface Operation<T> {
    T run(Session session) throws IOException;
  }

  private final Path folder;
  private final Path file;
  private final TpmConfig config;
  private final int index;
  private final byte[] password;

  private TpmAnchor(Path folder, TpmConfig config, byte[] password) {
    this.folder = folder;
    this.file = folder.resolve("records");
    this.config = config;
    this.index = config.index();
    this.password = password;
  }

  static Anchor open(Path folder, TpmConfig config) {
    byte[] password = config.password().map(Passphrases::read).orElse(new byte[0]);
    if (password.length > MAX_PASSWORD_BYTES) {
      throw new ShieldException(
          Reason.SETTINGS,
          "A TPM takes at most " + MAX_PASSWORD_BYTES + " bytes in shield.anchor.password.file");
    }
    return new TpmAnchor(FolderAnchor.createFolder(folder), config, password);
  }

  @Override
  public byte[] read(Slot slot) {
    return inSession(session -> session.load().get(slot));
  }

  @Override
  public boolean replace(Slot slot, byte[] expected, byte[] next) {
    return inSession(
        session -> {
          session.provision();
          TpmRecords stored = session.load();
          if (!Arrays.equals(stored.get(slot), expected)) {
            return false;
          }
          session.update(stored, stored.with(slot, next));
          return true;
        });
  }

  @Override
  public void audit(Slot slot, AuditEvent event) {
    event.appendTo(folder, slot);
  }

  /** All records go, since none can be told from an old one. */
  @Override
  public void repair(Slot slot) {
    inSession(
        session -> {
          try {
            return session.load();
          } catch (RollbackException e) {
            session.provision();
            TpmRecords none = new TpmRecords(session.count(), Map.of());
            session.update(none, none);
            return none;
          }
        });
  }

  private <T> T inSession(Operation<T> operation) {
    LockedFile.Use<T> inTurn =
        held -> {
          try (Session session = new Session()) {
            return operation.run(session);
          }
        };
    try {
      Path lock = TpmChannel.lockOf(config.device());
      return LockedFile.use(lock, true, config.timeout(), inTurn)
          .orElseThrow(() -> new NoSuchFileException(lock.toString()));
    } catch (IOException e) {
      throw new ShieldException(
          Reason.UNAVAILABLE, "The TPM anchor is unavailable: " + IoErrors.describe(e), e);
    }
  }

  /** One turn with the TPM and the file. */
  private final class Session implements Closeable {
    private final Tpm tpm = new Tpm(config.device(), password, config.timeout());
    private final byte[] key = new byte[KEY_BYTES];

    Session() throws IOException {}

    /** The key is written last, so that a crash before that leaves nothing that counts. */
    void provision() throws IOException {
      if (readKey().isPresent()) {
        return;
      }
      tpm.define(index, Long.BYTES, true);
      tpm.define(index + 1, KEY_BYTES + Long.BYTES, false);
      tpm.increment(index);
      byte[] root = Entropy.bytes(KEY_BYTES + Long.BYTES);
      ByteBuffer.wrap(root).putLong(KEY_BYTES, count());
      tpm.write(index + 1, root);
      Arrays.fill(root, (byte) 0);
    }

    TpmRecords load() throws IOException {
      OptionalLong first = readKey();
      long count = first.isPresent() ? count() : 0;
      String expected =
          first.isPresent()
              ? "the file for the TPM's count " + count
              : "no file, since the TPM is new";
      byte[] bytes;
      try {
        bytes = SmallFiles.read(file, TpmRecords.MAX_BYTES);
      } catch (NoSuchFileException e) {
        if (count == first.orElse(0)) {
          return new TpmRecords(count, Map.of());
        }
        throw rollback(expected, "no file");
      }
      TpmRecords stored =
          TpmRecords.open(bytes, key)
              .filter(records -> first.isPresent())
              .orElseThrow(() -> rollback(expected, "one that this TPM did not make"));
      if (stored.count() != count && stored.count() != count + 1) {
        throw rollback(expected, "that for " + stored.count());
      }
      return stored;
    }

    void update(TpmRecords stored, TpmRecords changed) throws IOException {
      readKey().orElseThrow(() -> new IOException("the TPM has lost its key"));
      if (stored.count() > count()) {
        PrivateFiles.sync(folder);
        advanceTo(stored.count());
      }
      for (TpmRecords step : List.of(stored.next(), changed.next().next())) {
        PrivateFiles.replace(file, step.seal(key), true);
        advanceTo(step.count());
      }
    }

    long count() throws IOException {
      return tpm.read(index, Long.BYTES)
          .orElseThrow(() -> new IOException("the TPM has lost its counter"))
          .getLong();
    }

    @Override
    public void close() throws IOException {
      Arrays.fill(key, (byte) 0);
      tpm.close();
    }

    private void advanceTo(long count) throws IOException {
      tpm.increment(index);
      if (count() != count) {
        throw new IOException("something else is moving the TPM's counter");
      }
    }

    /** Returns the first count, or nothing if the TPM has no key yet. */
    private OptionalLong readKey() throws IOException {
      Optional<ByteBuffer> root = tpm.read(index + 1, KEY_BYTES + Long.BYTES);
      if (root.isEmpty()) {
        return OptionalLong.empty();
      }
      long first = root.get().get(key).getLong();
      Arrays.fill(root.get().array(), (byte) 0);
      return OptionalLong.of(first);
    }

    private RollbackException rollback(String expected, String found) {
      return new RollbackException(
          Printable.of(file),
          expected,
          found,
          "put the right file back, give each folder its own shield.anchor.tpm.index, or run 'shield anchor accept' for each database");
    }
  }
}
