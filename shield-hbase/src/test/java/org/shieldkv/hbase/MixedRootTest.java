package org.shieldkv.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.mob.MobFileCache;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.FSTableDescriptors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldSettings;
import org.shieldkv.hadoop.Hdfs;
import org.shieldkv.hadoop.internal.maintenance.RootCommands;
import org.shieldkv.hadoop.internal.maintenance.RootFiles;

/**
 * A real cluster's root is saved at several times, and its files are then mixed, dropped, cut and
 * flipped. HBase's own regions read the result. Each store, and each folder of logs, must fail or
 * be as it was at one of those times.
 */
@Timeout(value = 120, unit = TimeUnit.MINUTES)
@Tag("extended")
class MixedRootTest {
  private static final int MIXTURES = ClusterCase.LONG ? 3000 : 60;
  private static final String FAILED = "failed";

  @TempDir File temp;
  private final List<Map<String, byte[]>> times = new ArrayList<>();
  private final Set<RegionInfo> regions = new HashSet<>();
  private String keyFile;

  @Test
  void eachStoreFailsOrIsOneThatWas() throws Exception {
    makeHistory();
    Map<String, Set<String>> genuine = new HashMap<>();
    List<Map<String, String>> states = new ArrayList<>();
    for (Map<String, byte[]> files : times) {
      assertThat(verify(place(files))).isEmpty();
      states.add(read(place(files)));
      states
          .get(states.size() - 1)
          .forEach(
              (part, state) -> genuine.computeIfAbsent(part, any -> new HashSet<>()).add(state));
    }
    assertThat(genuine.values()).noneMatch(all -> all.contains(FAILED));
    assertThat(genuine.values().stream().filter(all -> all.size() > 2)).hasSizeGreaterThan(2);

    int refused = 0;
    for (int seed = 0; seed < MIXTURES; seed++) {
      Random random = new Random(seed);
      int time = random.nextInt(times.size());
      Map<String, byte[]> files = new TreeMap<>(times.get(time));
      List<String> changes = new ArrayList<>();
      for (int left = 1 + random.nextInt(3); left > 0; left--) {
        changes.add(change(files, random));
      }
      File folder = place(files);
      boolean isVerified = verify(folder).isEmpty();
      Map<String, String> found = read(folder);
      String context = "seed %s at time %s: %s".formatted(seed, time, changes);
      found.forEach(
          (part, state) -> {
            Set<String> all = genuine.getOrDefault(part, Set.of());
            assertThat(
                    state.equals(FAILED) || all.contains(state) || isNewestLogCut(part, state, all))
                .as("%s: %s reads as %s", context, part, state)
                .isTrue();
          });
      if (found.containsValue(FAILED)) {
        refused++;
        // Only a read misses an archived or MOB file, which a folder that has gone back may name.
        assertThat(!isVerified || changes.toString().matches(".*(back|drop (mobdir|archive)/).*"))
            .as("%s: verify fails", context)
            .isTrue();
      }
      assertThat(
              files.keySet().stream()
                  .filter(
                      name ->
                          !name.contains("/.shield-")
                              && !name.endsWith(".seqid")
                              && !name.contains("/.tmp/")))
          .as("%s: nothing is deleted", context)
          .allMatch(name -> new File(folder, name).exists() || !found.containsValue(FAILED));
    }
    System.out.printf("%s of %s mixtures were refused%n", refused, MIXTURES);
    assertThat(refused).isGreaterThan(MIXTURES / 3);
  }

  private void makeHistory() throws Exception {
    try (Hdfs hdfs = new Hdfs(new File(temp, "cluster"), 1)) {
      Configuration site = Cluster.site(hdfs);
      keyFile = site.get("shield.key.file");
      site.setLong("hbase.master.hfilecleaner.ttl", Long.MAX_VALUE / 2);
      try (Cluster cluster = new Cluster(hdfs, site, 1)) {
        cluster.admin.catalogJanitorSwitch(false);
        TableName open = cluster.create("public");
        TableName payroll = cluster.create("payroll");
        TableName mob =
            cluster.create(
                TableDescriptorBuilder.newBuilder(TableName.valueOf("mob"))
                    .setColumnFamily(
                        ColumnFamilyDescriptorBuilder.newBuilder(Cluster.STOCK)
                            .setMobEnabled(true)
                            .setMobThreshold(10)
                            .build())
                    .setColumnFamily(ColumnFamilyDescriptorBuilder.of(Cluster.ROCKS)));
        List<TableName> tables = new ArrayList<>(List.of(open, payroll, mob));
        for (int round = 0; round < 4; round++) {
          if (round == 1) {
            cluster.admin.snapshot("snapshot", open);
            cluster.admin.cloneSnapshot("snapshot", TableName.valueOf("clone"));
            tables.add(TableName.valueOf("clone"));
            Path source = new Path(hdfs.uri("shield") + "/load");
            Rows.writeHFiles(site, source, "part", 9000, 9010);
            BulkLoadHFiles.create(site).bulkLoad(payroll, source);
          } else if (round == 2) {
            cluster.compact(open, true);
            cluster
                .admin
                .splitRegionAsync(
                    cluster.regions(payroll).get(0).getRegionInfo().getRegionName(), Rows.key(1020))
                .get();
          }
          save(hdfs, cluster, tables);
          for (TableName name : tables) {
            int first = 1000 * tables.indexOf(name);
            Rows.put(cluster.connection, name, first + 15 * round, first + 15 * round + 15);
            try (Table table = cluster.connection.getTable(name)) {
              table.delete(new Delete(Rows.key(first + round)));
            }
          }
          cluster.regions(open).get(0).getWAL().rollWriter(true);
          Rows.put(cluster.connection, open, 500 + round, 501 + round);
          for (TableName name : tables) {
            cluster.flush(name);
          }
          save(hdfs, cluster, tables);
        }
      }
    }
  }

  /** From a snapshot of HDFS, so that it is of one instant, as after a crash. */
  private void save(Hdfs hdfs, Cluster cluster, List<TableName> tables) throws IOException {
    tables.forEach(
        name -> cluster.regions(name).forEach(region -> regions.add(region.getRegionInfo())));
    Path root = new Path("/hbase");
    hdfs.fs.allowSnapshot(root);
    Path instant = hdfs.fs.createSnapshot(root);
    Map<String, byte[]> files = new TreeMap<>();
    for (RemoteIterator<LocatedFileStatus> all = hdfs.fs.listFiles(instant, true);
        all.hasNext(); ) {
      Path file = all.next().getPath();
      String name = file.toUri().getPath().substring(instant.toUri().getPath().length() + 1);
      // A snapshot has only what the NameNode knows of an open log.
      boolean isLiveLog =
          name.matches("(MasterData/)?WALs/[^/]+/[^.].*") && hdfs.fs.exists(new Path(root, name));
      try (InputStream in = hdfs.fs.open(isLiveLog ? new Path(root, name) : file)) {
        files.put(name, in.readAllBytes());
      }
    }
    times.add(files);
  }

  private String change(Map<String, byte[]> files, Random random) {
    Map<String, byte[]> other = times.get(random.nextInt(times.size()));
    String name = pick(files, random);
    String donor = pick(other, random);
    String folder = name.substring(0, name.lastIndexOf('/') + 1);
    String above = folder.replaceFirst("[^/]+/$", "");
    byte[] bytes = files.get(name);
    switch (random.nextInt(9)) {
      case 0 -> {
        files.remove(name);
        return "drop " + name;
      }
      case 1 -> {
        files.put(
            name,
            Arrays.copyOf(bytes, random.nextBoolean() ? 0 : random.nextInt(bytes.length + 1)));
        return "cut " + name;
      }
      case 2 -> {
        byte[] flipped = Arrays.copyOf(bytes, Math.max(1, bytes.length));
        flipped[random.nextInt(flipped.length)] ^= 1;
        files.put(name, flipped);
        return "flip " + name;
      }
      case 3 -> {
        files.put(name, other.get(donor));
        return "replace " + name + " by " + donor;
      }
      case 4 -> {
        String planted =
            folder
                + (random.nextBoolean()
                    ? "%032x".formatted(random.nextLong())
                    : new File(donor).getName());
        files.put(planted, other.get(donor));
        return "plant " + donor + " as " + planted;
      }
      case 5 -> {
        String gone = random.nextBoolean() ? folder : above;
        files.keySet().removeIf(file -> file.startsWith(gone) && !gone.isEmpty());
        return "drop " + gone;
      }
      case 6 -> {
        String part = random.nextBoolean() ? folder : above;
        Predicate<String> isInPart = file -> file.startsWith(part) && !part.isEmpty();
        files.keySet().removeIf(isInPart);
        other.keySet().stream().filter(isInPart).forEach(file -> files.put(file, other.get(file)));
        return "put back " + part;
      }
      case 7 -> {
        Predicate<String> isList = file -> file.startsWith(folder + ".shield-list-");
        files.keySet().removeIf(isList);
        other.keySet().stream().filter(isList).forEach(file -> files.put(file, other.get(file)));
        return "put back the list of " + folder;
      }
      default -> {
        String from = donor.substring(0, donor.lastIndexOf('/') + 1);
        Predicate<String> isDirect =
            file -> file.startsWith(folder) && file.indexOf('/', folder.length()) < 0;
        files.keySet().removeIf(isDirect);
        other.keySet().stream()
            .filter(file -> file.startsWith(from) && file.indexOf('/', from.length()) < 0)
            .forEach(file -> files.put(folder + file.substring(from.length()), other.get(file)));
        return (from.equals(folder) ? "put back " : "fill ") + folder + " from " + from;
      }
    }
  }

  /** One that leads to the rows of the test's tables. */
  private static String pick(Map<String, byte[]> files, Random random) {
    List<String> names =
        files.keySet().stream()
            .filter(
                name ->
                    name.matches("(WALs|mobdir|(archive/)?data/default)/.*")
                        && !name.contains("recovered.edits"))
            .toList();
    return names.isEmpty() ? "hbase.id" : names.get(random.nextInt(names.size()));
  }

  private File place(Map<String, byte[]> files) throws IOException {
    File folder = new File(temp, "root");
    FileUtils.deleteDirectory(folder);
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      FileUtils.writeByteArrayToFile(new File(folder, file.getKey()), file.getValue());
    }
    return folder;
  }

  private List<?> verify(File folder) {
    ShieldSettings settings =
        ShieldSettings.builder()
            .set("shield.key.file", keyFile)
            .set("shield.fs.underlying", "file")
            .build();
    try (RootFiles root = RootFiles.open(List.of("shield://" + folder), settings)) {
      return new RootCommands(root, (name, done, total) -> {}).verify().problems();
    } catch (IOException | ShieldException e) {
      return List.of(e);
    }
  }

  /** The state of each store and each folder of logs that exists. */
  private Map<String, String> read(File folder) throws IOException {
    Configuration site = HBaseConfiguration.create();
    site.set("shield.key.file", keyFile);
    site.set("shield.fs.underlying", "file");
    site.set(HConstants.HBASE_DIR, "shield://" + folder);
    site.setInt("hbase.mob.file.cache.size", 0);
    site.setBoolean("hbase.hregion.memstore.mslab.enabled", false);
    Path root = new Path("shield://" + folder);
    Map<String, String> states = new TreeMap<>();
    try (FileSystem fs = root.getFileSystem(site)) {
      for (RegionInfo region : regions) {
        try {
          readRegion(site, fs, root, region, states);
        } catch (IOException | UncheckedIOException e) {
          states.put(region.getTable() + "/" + region.getEncodedName(), FAILED);
        }
      }
      try {
        for (FileStatus server : fs.listStatus(new Path(root, "WALs"))) {
          StringBuilder logs = new StringBuilder();
          for (FileStatus log :
              fs.listStatus(server.getPath(), path -> !path.getName().endsWith(".meta"))) {
            try (InputStream in = fs.open(log.getPath())) {
              logs.append(' ')
                  .append(log.getPath().getName())
                  .append(':')
                  .append(in.readAllBytes().length);
            }
          }
          states.put("WALs", logs.toString());
        }
      } catch (IOException e) {
        states.put("WALs", FAILED);
      }
    }
    return states;
  }

  @SuppressWarnings("deprecation") // The other ways to open a region need a log, and write.
  private static void readRegion(
      Configuration site, FileSystem fs, Path root, RegionInfo info, Map<String, String> states)
      throws IOException {
    Path tableFolder = CommonFSUtils.getTableDir(root, info.getTable());
    if (!fs.exists(new Path(tableFolder, info.getEncodedName()))) {
      return;
    }
    TableDescriptor table = FSTableDescriptors.getTableDescriptorFromFs(fs, tableFolder);
    HRegion region = HRegion.newHRegion(tableFolder, null, fs, site, info, table, null);
    region.setRestoredRegion(true);
    region.setMobFileCache(new MobFileCache(site));
    region.initialize();
    try {
      for (ColumnFamilyDescriptor family : table.getColumnFamilies()) {
        List<Cell> cells = new ArrayList<>();
        try (RegionScanner rows = region.getScanner(new Scan().addFamily(family.getName()))) {
          while (rows.next(cells)) {}
        }
        states.put(
            info.getTable() + "/" + info.getEncodedName() + "/" + family.getNameAsString(),
            cells.stream()
                .map(cell -> Bytes.toString(CellUtil.cloneValue(cell)).replaceAll("\\D", ""))
                .toList()
                .toString());
      }
    } finally {
      region.close(true);
    }
  }

  /** Without an anchor, the newest log may have any length. */
  private static boolean isNewestLogCut(String part, String state, Set<String> genuine) {
    String older = state.replaceFirst(":\\d+$", "");
    return part.equals("WALs")
        && genuine.stream().anyMatch(one -> one.replaceFirst(":\\d+$", "").equals(older));
  }
}
