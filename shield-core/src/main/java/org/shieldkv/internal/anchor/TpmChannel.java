package org.shieldkv.internal.anchor;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.internal.files.PrivateFiles;

/** The way to a TPM: the kernel's device, or the Unix socket of {@code swtpm}. */
record TpmChannel(ByteChannel channel, long deadline) implements Closeable {
  private static final int TYPE = 0xf000;
  private static final int DEVICE = 0x2000;
  private static final int SOCKET = 0xc000;

  /** What processes lock to take turns. In the anchor's folder, it could be replaced under them. */
  static Path lockOf(Path path) throws IOException {
    Path real = path.toRealPath();
    if (isDevice(real)) {
      return real;
    }
    Path beside = Path.of(real + ".lock");
    if (Files.notExists(beside)) {
      PrivateFiles.create(beside, new byte[0]);
    }
    return beside;
  }

  /** The kernel has timeouts of its own, so {@code deadline} is for a socket. */
  static TpmChannel open(Path path, long deadline) throws IOException {
    if (isDevice(path)) {
      return new TpmChannel(FileChannel.open(path, READ, WRITE), deadline);
    }
    SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(path));
    socket.configureBlocking(false);
    return new TpmChannel(socket, deadline);
  }

  void send(ByteBuffer command) throws IOException {
    while (command.hasRemaining()) {
      waitUnless(channel.write(command) > 0);
    }
  }

  /** Adds to {@code reply} what has come, if anything has. */
  void receive(ByteBuffer reply) throws IOException {
    int count = reply.hasRemaining() ? channel.read(reply) : -1;
    if (count < 0) {
      throw new IOException("the TPM's reply is malformed");
    }
    waitUnless(count > 0);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static boolean isDevice(Path path) throws IOException {
    int type = (Integer) Files.getAttribute(path, "unix:mode") & TYPE;
    if (type != DEVICE && type != SOCKET) {
      throw new ShieldException(
          Reason.SETTINGS,
          "shield.anchor.tpm.device must name a device, like /dev/tpmrm0, or a socket");
    }
    return type == DEVICE;
  }

  private void waitUnless(boolean progressed) throws IOException {
    if (progressed) {
      return;
    }
    if (System.nanoTime() - deadline > 0) {
      throw new IOException("the TPM gave no answer within shield.service.timeout");
    }
    LockSupport.parkNanos(100_000);
  }
}
