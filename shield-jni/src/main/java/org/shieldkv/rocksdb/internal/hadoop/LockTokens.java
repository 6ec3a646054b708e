package org.shieldkv.rocksdb.internal.hadoop;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.internal.crypto.Entropy;
import org.shieldkv.rocksdb.internal.storage.FileErrors;

/**
 * The contest for a folder's lock; {@code docs/design/hdfs.md} has the protocol. Each contender
 * makes a token, which is a folder, and wins when it sees no other. It takes a silent one away by
 * moving it into its own. No clocks are compared, and timing bears only on who wins.
 *
 * <p>Its methods are called inside {@link HadoopClient#ask}.
 */
final class LockTokens {
  static final String FOLDER = "WRITER";
  static final String TAKEN = "old-";

  private static final String FORMAT = "1-";
  private static final Pattern BEAT = Pattern.compile("beat-(\\d{1,6})-\\d+");
  private static final Duration POLL = Duration.ofMillis(200);

  /** What another's token showed, and for how long it has shown that. */
  private record Observation(Optional<String> beat, Duration silence) {}

  private final HadoopClient client;
  private final Path folder;
  private final Path own;
  private final Duration timeout;
  private long beats;

  LockTokens(HadoopClient client, Path folder, Duration timeout) {
    this.client = client;
    this.folder = folder;
    this.own = new Path(new Path(folder, FOLDER), randomName(FORMAT));
    this.timeout = timeout;
  }

  static String randomName(String prefix) {
    return prefix + HexFormat.of().formatHex(Entropy.bytes(16));
  }

  Path own() {
    return own;
  }

  /** Returns when the own token is the only one. If it fails, the caller withdraws that. */
  void win() throws IOException {
    client.fs().getFileStatus(folder);
    if (!client.fs().mkdirs(new Path(own, nextBeat()))) {
      throw new IOException("no folder can be made in it");
    }
    Map<String, Observation> observations = new HashMap<>();
    for (List<Path> others = others(); !others.isEmpty(); others = others()) {
      boolean allSilent = true;
      for (Path other : others) {
        allSilent &= isSilent(other, observations);
      }
      if (allSilent) {
        for (Path other : others) {
          take(other, Objects.requireNonNull(observations.get(other.getName())));
        }
      } else {
        HadoopCalls.pause(POLL);
      }
    }
    // A rival had begun to take this token.
    if (beatOf(own).isEmpty()) {
      throw inUse();
    }
  }

  /** Shows that this writer lives. Returns false if its token was taken. */
  boolean beat() throws IOException {
    Optional<String> last = beatOf(own);
    if (last.isPresent()) {
      client.rename(new Path(own, last.get()), new Path(own, nextBeat()));
    }
    return last.isPresent();
  }

  private String nextBeat() {
    return "beat-" + timeout.toMillis() + "-" + beats++;
  }

  private List<Path> others() throws IOException {
    List<Path> all = client.children(own.getParent());
    if (all.stream().anyMatch(token -> !token.getName().startsWith(FORMAT))) {
      throw FileErrors.unsupported(
          own.getParent(),
          "holds a lock of a newer SHIELD, or foreign files; upgrade SHIELD, or move them away");
    }
    List<Path> others =
        all.stream().filter(token -> !token.getName().equals(own.getName())).toList();
    if (others.size() == all.size()) {
      throw inUse();
    }
    return others;
  }

  /** Polls are counted, and not time, so that a pause of this process accuses nobody. */
  private boolean isSilent(Path other, Map<String, Observation> observations) throws IOException {
    Optional<String> beat = beatOf(other);
    Observation before = observations.get(other.getName());
    if (before != null
        && before.beat().isPresent()
        && beat.isPresent()
        && !before.beat().equals(beat)) {
      throw inUse();
    }
    Observation now =
        before == null
            ? new Observation(beat, Duration.ZERO)
            : new Observation(beat.or(before::beat), before.silence().plus(POLL));
    observations.put(other.getName(), now);
    Duration patience =
        now.beat()
            .map(BEAT::matcher)
            .filter(Matcher::matches)
            .map(parts -> Duration.ofMillis(Long.parseLong(parts.group(1))))
            .orElse(timeout);
    return now.silence().compareTo(patience) >= 0;
  }

  private Optional<String> beatOf(Path token) throws IOException {
    return client.children(token).stream()
        .map(Path::getName)
        .filter(BEAT.asMatchPredicate())
        .findFirst();
  }

  /** Its beat goes first. So a writer whose own beat succeeds has a whole timeout ahead of it. */
  private void take(Path other, Observation observation) throws IOException {
    try {
      Optional<String> beat = beatOf(other);
      if (beat.isPresent()) {
        if (!beat.equals(observation.beat())) {
          throw inUse();
        }
        client.rename(new Path(other, beat.get()), new Path(own, randomName(TAKEN)));
      }
      client.rename(other, new Path(own, randomName(TAKEN)));
    } catch (FileNotFoundException oneIsGone) {
      // The next listing says which.
    }
  }

  private ShieldException inUse() {
    return FileErrors.conflict(
        folder,
        "is locked by another writer, which is alive; close that, or open the database read-only");
  }
}
