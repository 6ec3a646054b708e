package org.shieldkv.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.Locale;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.ShieldSettings;
import org.shieldkv.client.internal.rpc.EnclaveDescription;
import org.shieldkv.client.internal.rpc.EnclaveGrpc;
import org.shieldkv.client.internal.rpc.EnclaveRequest;
import org.shieldkv.client.internal.rpc.SetSecretRequest;
import org.shieldkv.client.internal.rpc.Transfer;
import org.shieldkv.client.internal.store.Connection;
import org.shieldkv.client.internal.store.Transfers;
import org.shieldkv.internal.files.PrivateFiles;
import org.shieldkv.internal.pki.ApprovalSigner;
import org.shieldkv.internal.pki.Pem;
import org.shieldkv.internal.settings.Secret;
import org.shieldkv.internal.settings.Setting;
import org.shieldkv.internal.text.IoErrors;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.internal.text.SmallFiles;

/**
 * Gives a store with a sealed folder its secrets, and moves them to another build or machine;
 * {@code docs/guides/enclave.md} has the procedures. It connects like a {@link GuardedStore}, as
 * one of {@code shield.server.admins}. Failures are a {@link ShieldException}.
 */
public final class EnclaveAdmin implements AutoCloseable {
  private static final int MAX_TRANSFER_BYTES = 1 << 20;

  private final ShieldSettings settings;
  private final Connection connection;

  private EnclaveAdmin(ShieldSettings settings) {
    this.settings = settings;
    this.connection = new Connection(settings);
  }

  /** Connects on first use. */
  public static EnclaveAdmin connect(ShieldSettings settings) {
    return new EnclaveAdmin(settings);
  }

  public EnclaveStatus status() {
    return statusOf(describe());
  }

  /** Has the server of a new store make its root key. */
  public EnclaveStatus initialize() {
    return statusOf(
        connection.call(EnclaveGrpc.getInitializeMethod(), EnclaveRequest.getDefaultInstance()));
  }

  /** Writes the file that {@code setting} names, which must be in the server's sealed folder. */
  public EnclaveStatus setSecret(String setting, byte[] content) {
    return statusOf(
        connection.call(
            EnclaveGrpc.getSetSecretMethod(),
            SetSecretRequest.newBuilder()
                .setSetting(setting)
                .setContent(ByteString.copyFrom(content))
                .build()));
  }

  /**
   * Approves, in the file {@code transfer}, that the root key {@code keyId} goes to the server at
   * the other end, which must have none yet. The first administrator creates the file.
   *
   * @return how many have now approved
   */
  public int approve(Path transfer, String keyId) {
    return approve(
        settings, transfer, keyId, Transfer.Terms.newBuilder().setRecipient(recipient()));
  }

  /** Like {@link #approve}, for the holder of the key of a certificate. It reaches no server. */
  public static int approveRecovery(
      ShieldSettings settings, Path transfer, String keyId, Path certificate) {
    return approve(
        settings,
        transfer,
        keyId,
        Transfer.Terms.newBuilder()
            .setRecovery(true)
            .setRecipient(
                Transfers.recipientOf(Pem.certificates(certificate).get(0).getPublicKey())));
  }

  /**
   * Has the server add its secrets to the file, sealed to the approved recipient. If that is a
   * recovery key, the server takes writes once the file is durable.
   */
  public void exportTo(Path transfer) {
    Transfer export = connection.call(EnclaveGrpc.getExportMethod(), read(transfer));
    write(transfer, export.toByteString());
    if (Transfers.termsOf(export).getRecovery() && describe().getNeedsRecoveryExport()) {
      connection.call(EnclaveGrpc.getConfirmExportMethod(), export);
    }
  }

  /**
   * Gives the server the secrets of a recovery export, for when no other server can export them.
   * This process opens them, and writes them nowhere.
   *
   * @param transfer approved for this server, as for {@link #importFrom}
   */
  public EnclaveStatus importFromRecovery(Path transfer, Path export, Path keyFile) {
    Transfer approved = read(transfer);
    Transfer.Content content = open(export, keyFile);
    Transfer.Terms terms = Transfers.termsOf(approved);
    // The file alone must not decide who gets the secrets: this client has checked the server.
    if (!terms.getRecipient().equals(recipient())
        || !terms.getKeyId().equals(Transfers.keyIdOf(content.getRootKey()))) {
      throw new ShieldException(
          Reason.CONFLICT,
          "%s is for another server, or for another root key than that in %s; approve a new one"
              .formatted(Printable.of(transfer), Printable.of(export)));
    }
    Transfer sealed =
        Transfers.seal(approved, content.toBuilder().setHasRecoveryExport(true).build());
    return statusOf(connection.call(EnclaveGrpc.getImportMethod(), sealed));
  }

  public EnclaveStatus importFrom(Path transfer) {
    return statusOf(connection.call(EnclaveGrpc.getImportMethod(), read(transfer)));
  }

  /**
   * Opens an export with the recovery key, and writes its secrets unencrypted into a new folder,
   * which a plain server can have as {@code shield.server.sealed}.
   */
  public static void recover(Path transfer, Path keyFile, Path folder) {
    Transfer.Content content = open(transfer, keyFile);
    if (Files.exists(folder.resolve(Transfers.ROOT_KEY_FILE))) {
      throw new ShieldException(
          Reason.CONFLICT, Printable.of(folder) + " holds a root key; name a new folder");
    }
    for (Setting<Path> setting : Setting.SEALED_SECRETS) {
      if (content.containsSecrets(setting.name())) {
        write(folder.resolve(setting.name()), content.getSecretsOrThrow(setting.name()));
      }
    }
    write(
        folder.resolve(Transfers.EXPORTED_FILE),
        ByteString.copyFromUtf8(Transfers.keyIdOf(content.getRootKey())));
    write(folder.resolve(Transfers.ROOT_KEY_FILE), content.getRootKey());
  }

  @Override
  public void close() {
    connection.close();
  }

  private EnclaveDescription describe() {
    return connection.call(EnclaveGrpc.getDescribeMethod(), EnclaveRequest.getDefaultInstance());
  }

  private ByteString recipient() {
    ByteString recipient = describe().getRecipient();
    if (recipient.isEmpty()) {
      throw new ShieldException(
          Reason.CONFLICT,
          "This server has a root key; point shield.enclave at the one that is to receive it");
    }
    return recipient;
  }

  private static Transfer.Content open(Path file, Path keyFile) {
    Transfer export = read(file);
    PrivateKey key = Pem.privateKey(Secret.inFile("the recovery key's file", keyFile));
    return Transfers.open(export, Transfers.keysOf(key, export));
  }

  private EnclaveStatus statusOf(EnclaveDescription description) {
    return new EnclaveStatus(description, connection.isAttested());
  }

  private static int approve(
      ShieldSettings settings, Path file, String keyId, Transfer.Terms.Builder recipient) {
    String id = keyId.strip().toLowerCase(Locale.ROOT);
    if (!id.matches("\\p{XDigit}{32}")) {
      throw new ShieldException(
          Reason.ARGUMENT,
          "A root key's id has 32 hexadecimal digits; 'shield enclave status' shows it");
    }
    Transfer.Terms terms = recipient.setStore(settings.store()).setKeyId(id).build();
    Transfer transfer = Files.exists(file) ? read(file) : Transfers.propose(terms);
    if (!Transfers.termsOf(transfer).equals(terms)) {
      throw new ShieldException(
          Reason.CONFLICT,
          Printable.of(file)
              + " is for another store, key or recipient than the one that you would approve");
    }
    Transfer.Builder approved = transfer.toBuilder().clearApprovals();
    new ApprovalSigner(settings)
        .join(Transfers.approvalsOf(transfer), Transfers.PURPOSE, Transfers.digestOf(transfer))
        .forEach(
            each ->
                approved.addApprovalsBuilder().setKey(each.key()).setSignature(each.signature()));
    write(file, approved.build().toByteString());
    return approved.getApprovalsCount();
  }

  private static Transfer read(Path file) {
    try {
      Transfer transfer = Transfer.parseFrom(SmallFiles.read(file, MAX_TRANSFER_BYTES));
      Transfers.termsOf(transfer);
      return transfer;
    } catch (InvalidProtocolBufferException e) {
      throw Transfers.notOne();
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, Printable.of(file) + " cannot be read: " + IoErrors.cause(e), e);
    }
  }

  private static void write(Path file, ByteString content) {
    try {
      PrivateFiles.replace(file, content.toByteArray(), true);
    } catch (IOException e) {
      throw new ShieldException(
          Reason.IO, Printable.of(file) + " cannot be written: " + IoErrors.cause(e), e);
    }
  }
}
