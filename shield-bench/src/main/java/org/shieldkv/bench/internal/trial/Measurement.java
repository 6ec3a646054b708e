package org.shieldkv.bench.internal.trial;

/**
 * What the timed part of one trial cost its whole process.
 *
 * @param p99Nanos 0 if the operations were not timed one by one
 * @param peakBytes the highest resident size since the process began
 * @param growthBytes by how much the resident size grew
 * @param deviceBytes what the kernel has written, or must write, to the device
 * @param diskBytes the length of the database's files once it is closed
 */
public record Measurement(
    long operations,
    double seconds,
    long p99Nanos,
    double cpuSeconds,
    long peakBytes,
    long growthBytes,
    long deviceBytes,
    long diskBytes,
    long bytesEncrypted,
    long bytesDecrypted) {

  Measurement withDiskBytes(long bytes) {
    return new Measurement(
        operations,
        seconds,
        p99Nanos,
        cpuSeconds,
        peakBytes,
        growthBytes,
        deviceBytes,
        bytes,
        bytesEncrypted,
        bytesDecrypted);
  }
}
