package org.shieldkv.bench.internal.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.bench.internal.trial.Contender;
import org.shieldkv.bench.internal.trial.Measurement;
import org.shieldkv.bench.internal.trial.Trial;
import org.shieldkv.internal.text.Printable;
import org.shieldkv.ycsb.internal.process.ScratchFolder;

/** Runs a plan: for each case and each round, a trial of each contender. */
public final class Runner implements AutoCloseable {
  /** A contender's data set, and its compaction, with room to spare. */
  private static final long DATA_SIZES_PER_CONTENDER = 3;

  /** Keeps the keys of one round's fill apart from the next round's. */
  private static final int SEED_SHIFT = 40;

  private final Plan plan;
  private final @Nullable Path baseline;
  private final Consumer<String> progress;
  private final ScratchFolder scratch;
  private final Stage stage;
  private final BenchKeys keys;

  /**
   * @param parent where to make the folder that holds all data until {@link #close}
   * @param baseline the library of {@link Contender#ENCRYPTED_ENV}, if that takes part
   * @param cluster a folder on HDFS, in place of a cluster of its own
   */
  public Runner(
      Plan plan,
      Path parent,
      @Nullable Path baseline,
      @Nullable String cluster,
      Consumer<String> progress)
      throws IOException {
    requireSpace(
        parent, DATA_SIZES_PER_CONTENDER * plan.contenders().size() * plan.sizes().dataBytes());
    this.plan = plan;
    this.baseline = baseline;
    this.progress = progress;
    this.scratch = new ScratchFolder(parent, "shield-bench-");
    this.stage = plan.isLocal() ? new LocalStage(scratch) : new HdfsStage(scratch, cluster);
    this.keys = new BenchKeys(scratch);
  }

  /** Measures one of the plan's cases. Going through them in order loads each data set once. */
  public Comparison compare(int caseIndex) throws IOException {
    Case subject = plan.cases().get(caseIndex);
    stage.switchTo(subject);
    for (Contender contender : plan.order(caseIndex, 0)) {
      Contender owner = subject.isLocal() ? contender.format() : contender;
      stage.loadIfMissing(
          owner,
          folder -> {
            progress.accept("%s: loading data for %s".formatted(subject, contender));
            trial(subject, owner, 0, folder).load();
          });
    }
    Map<Contender, List<Measurement>> rounds = new EnumMap<>(Contender.class);
    for (int round = 0; round < plan.rounds(); round++) {
      List<Contender> order = plan.order(caseIndex, round);
      progress.accept("%s: round %s of %s, %s".formatted(subject, round + 1, plan.rounds(), order));
      boolean inTurns = plan.turnMillis() > 0 && subject.workload().measuresSpeed();
      for (List<Contender> group :
          inTurns ? List.of(order) : order.stream().map(List::of).toList()) {
        List<Measurement> results = measure(subject, group, round);
        for (int i = 0; i < group.size(); i++) {
          rounds.computeIfAbsent(group.get(i), first -> new ArrayList<>()).add(results.get(i));
        }
      }
    }
    return new Comparison(subject, rounds);
  }

  private List<Measurement> measure(Case subject, List<Contender> group, int round)
      throws IOException {
    List<Trial> trials = new ArrayList<>();
    for (Contender contender : group) {
      trials.add(trial(subject, contender, round, stage.folderFor(contender)));
    }
    List<Measurement> results =
        trials.size() == 1
            ? List.of(trials.get(0).measure(line -> false))
            : Round.inTurns(trials, plan.turnMillis());
    for (Trial trial : trials) {
      stage.clear(trial);
    }
    return results;
  }

  @Override
  public void close() throws IOException {
    try (scratch;
        keys) {
      stage.close();
    }
  }

  private Trial trial(Case subject, Contender contender, long round, Path folder)
      throws IOException {
    Map<String, String> settings = new HashMap<>(keys.settingsFor(contender, subject));
    settings.putAll(stage.settingsFor(subject));
    return new Trial(
        subject.workload(),
        subject.variant(),
        plan.sizes(),
        contender,
        round << SEED_SHIFT,
        folder.toString(),
        settings,
        Objects.toString(baseline, null));
  }

  private static void requireSpace(Path folder, long bytes) throws IOException {
    if (Files.isDirectory(folder) && Files.getFileStore(folder).getUsableSpace() < bytes) {
      throw new ShieldException(
          Reason.IO,
          "The benchmark needs %s MiB free in %s; name another folder, or a smaller scale"
              .formatted(bytes >> 20, Printable.of(folder)));
    }
  }
}
