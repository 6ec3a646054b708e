package org.shieldkv.hadoop.internal.maintenance;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.hadoop.internal.ContentStream;
import org.shieldkv.hadoop.internal.Mount;
import org.shieldkv.hadoop.internal.Rewriter;
import org.shieldkv.hbase.internal.HFileConversion;
import org.shieldkv.hbase.internal.StockMetadata;
import org.shieldkv.internal.maintenance.FileLoop;
import org.shieldkv.internal.maintenance.Findings;
import org.shieldkv.internal.text.Printable;

/** The work of {@code shield decrypt} on a root, whose copy needs nothing of SHIELD. */
final class RootDecrypter {
  private final RootFiles root;
  private final RootCommands commands;
  private final Mount mount;
  private final FileSystem storage;
  private final StockMetadata metadata = new StockMetadata();

  RootDecrypter(RootFiles root, RootCommands commands) {
    this.root = root;
    this.commands = commands;
    this.mount = root.mount();
    this.storage = mount.storage();
  }

  /** Writes a plaintext copy of the first folder, which appears only when it is whole. */
  Findings copyTo(String destination) throws IOException {
    mount.keys();
    Path source = root.folders().get(0);
    Map<Boolean, List<RootFile>> byPlace =
        root.surveyAtRest().stream()
            .collect(Collectors.partitioningBy(entry -> isBelow(source, entry.path())));
    RootFiles.requireReplayed(byPlace.getOrDefault(false, List.of()));
    // A snapshot's manifest needs the sizes of the converted files.
    List<RootFile> entries =
        byPlace.getOrDefault(true, List.of()).stream()
            .sorted(Comparator.comparing(entry -> StockMetadata.isMetadata(entry.path())))
            .toList();
    Path named = new Path(destination);
    if (named.toUri().getScheme() == null || Mount.isShield(destination)) {
      throw new ShieldException(
          Reason.ARGUMENT, "Name the copy with a URI like hdfs://namenode:8020/hbase-plain");
    }
    try (FileSystem to = FileSystem.newInstance(named.toUri(), mount.configuration())) {
      Path target = to.makeQualified(named);
      if (to.exists(target) || isBelow(source, target)) {
        throw new ShieldException(
            Reason.CONFLICT,
            Printable.of(target) + " exists, or lies in the source; name a new folder");
      }
      Path unfinished = target.suffix(RootFiles.SCRATCH);
      to.delete(unfinished, true);
      try {
        copyFolders(storage.getFileStatus(source), to, unfinished);
        learnFamilies(entries);
        FileLoop.Step<RootFile> step =
            (entry, own, position) -> {
              try {
                decrypt(entry, to, moved(source, entry.path(), unfinished));
                own.count(entry.path(), entry.info().bytes());
              } catch (IOException | ShieldException e) {
                own.addProblem(entry.path(), e);
              }
            };
        Findings findings = commands.loopOver(entries).inOrder(step);
        if (findings.problems().isEmpty()) {
          FileUtil.rename(to, unfinished, target, Options.Rename.NONE);
        }
        return findings;
      } finally {
        to.delete(unfinished, true);
      }
    }
  }

  private void learnFamilies(List<RootFile> entries) {
    for (RootFile entry : entries) {
      if (StockMetadata.isMetadata(entry.path())) {
        try {
          metadata.learn(entry.path(), contentOf(entry));
        } catch (IOException | ShieldException e) {
          // It is reported when the file is copied.
        }
      }
    }
  }

  private void decrypt(RootFile entry, FileSystem to, Path place) throws IOException {
    Path copy = place;
    Optional<ShieldException> problem = root.problemOf(entry);
    if (problem.isPresent()) {
      throw problem.get();
    }
    if (StockMetadata.isMetadata(entry.path())) {
      byte[] before = contentOf(entry);
      byte[] after = metadata.rewrite(entry.path(), before);
      copy = new Path(place.getParent(), StockMetadata.nameFor(entry.path(), before, after));
      write(new ByteArrayInputStream(after), entry, to, copy);
    } else if (HFileConversion.isNeeded(mount, entry.path())) {
      HFileConversion.convert(mount, entry.status(), metadata.familyOf(entry.path()), to, copy);
      metadata.noteConverted(copy, to.getFileStatus(copy).getLen());
    } else {
      try (InputStream in = open(entry)) {
        write(in, entry, to, copy);
      }
    }
    Rewriter.copyAttributes(storage, entry.status(), to, copy);
  }

  private InputStream open(RootFile entry) throws IOException {
    return ContentStream.open(mount, entry.path(), mount.settings().readsPlaintext());
  }

  private byte[] contentOf(RootFile entry) throws IOException {
    try (InputStream in = open(entry)) {
      return in.readAllBytes();
    }
  }

  private static void write(InputStream content, RootFile entry, FileSystem to, Path copy)
      throws IOException {
    try (FSDataOutputStream out = Rewriter.createLike(to, entry.status(), copy)) {
      Rewriter.transfer(content, out);
      out.hsync();
    }
  }

  /** HBase needs some folders that are empty. */
  private void copyFolders(FileStatus folder, FileSystem to, Path copy) throws IOException {
    if (!folder.isDirectory() || folder.getPath().getName().equals(RootFiles.SCRATCH)) {
      return;
    }
    to.mkdirs(copy);
    Rewriter.copyAttributes(storage, folder, to, copy);
    for (FileStatus child : storage.listStatus(folder.getPath())) {
      copyFolders(child, to, new Path(copy, child.getPath().getName()));
    }
  }

  private static Path moved(Path folder, Path file, Path newFolder) {
    return newFolder.suffix(
        file.toString().substring(folder.toString().replaceFirst("/$", "").length()));
  }

  private static boolean isBelow(Path folder, Path file) {
    return (file + "/").startsWith(folder.toString().replaceFirst("/?$", "/"));
  }
}
