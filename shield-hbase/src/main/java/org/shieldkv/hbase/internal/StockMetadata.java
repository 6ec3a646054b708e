package org.shieldkv.hbase.internal;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.StoreEngine;
import org.apache.hadoop.hbase.shaded.protobuf.ProtobufUtil;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HBaseProtos.BytesBytesPair;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HBaseProtos.ColumnFamilySchema;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HBaseProtos.NameStringPair;
import org.apache.hadoop.hbase.shaded.protobuf.generated.HBaseProtos.TableSchema;
import org.apache.hadoop.hbase.shaded.protobuf.generated.SnapshotProtos.SnapshotDataManifest;
import org.apache.hadoop.hbase.shaded.protobuf.generated.SnapshotProtos.SnapshotRegionManifest;
import org.apache.hbase.thirdparty.com.google.protobuf.InvalidProtocolBufferException;

/**
 * Makes the table descriptors and snapshot manifests of a root true of its decrypted copy: they
 * name none of SHIELD's classes, and give converted files their new sizes. All else that leads to a
 * store file does so by its name, which stays. For one thread.
 */
public final class StockMetadata {
  private static final String DESCRIPTOR = ".tableinfo";
  private static final String MANIFEST = "data.manifest";
  private static final String REGION_MANIFEST = "region-manifest.";
  private static final String OUR_PACKAGE = "org.shieldkv.hbase.";

  /** By namespace, table and family. */
  private final Map<List<String>, ColumnFamilyDescriptor> families = new HashMap<>();

  private final Map<String, Long> convertedSizes = new HashMap<>();

  public static boolean isMetadata(Path file) {
    String name = file.getName();
    return name.startsWith(DESCRIPTOR)
        || ((name.equals(MANIFEST) || name.startsWith(REGION_MANIFEST))
            && file.toUri().getPath().contains("/" + HConstants.SNAPSHOT_DIR_NAME + "/"));
  }

  /** A descriptor's name ends in its length. */
  public static String nameFor(Path file, byte[] before, byte[] after) {
    return file.getName()
        .replaceFirst("^(\\.tableinfo\\.\\d{10}\\.)" + before.length + "$", "$1" + after.length);
  }

  /** Learns of the families in a descriptor or manifest. Those of a table win over a snapshot's. */
  public void learn(Path file, byte[] content) throws IOException {
    boolean isSnapshot = file.getName().equals(MANIFEST);
    Optional<TableSchema> schema =
        isSnapshot
            ? Optional.of(SnapshotDataManifest.parseFrom(content).getTableSchema())
            : descriptor(content);
    if (schema.isEmpty()) {
      return;
    }
    String namespace = schema.get().getTableName().getNamespace().toStringUtf8();
    String table = schema.get().getTableName().getQualifier().toStringUtf8();
    for (ColumnFamilySchema family : schema.get().getColumnFamiliesList()) {
      families.merge(
          List.of(namespace, table, family.getName().toStringUtf8()),
          ProtobufUtil.toColumnFamilyDescriptor(family),
          (known, found) -> isSnapshot ? known : found);
    }
  }

  /** HBase's defaults, if nothing describes the family any longer. */
  public ColumnFamilyDescriptor familyOf(Path storeFile) {
    List<String> parts = List.of(storeFile.toUri().getPath().split("/", -1));
    int end = parts.size();
    ColumnFamilyDescriptor family =
        end < 5
            ? null
            : families.get(List.of(parts.get(end - 5), parts.get(end - 4), parts.get(end - 2)));
    return family == null ? ColumnFamilyDescriptorBuilder.of("unknown") : family;
  }

  public void noteConverted(Path storeFile, long size) {
    convertedSizes.put(storeFile.getName(), size);
  }

  /** Call it once all files are converted. */
  public byte[] rewrite(Path file, byte[] content) throws IOException {
    if (file.getName().equals(MANIFEST)) {
      SnapshotDataManifest.Builder manifest = SnapshotDataManifest.parseFrom(content).toBuilder();
      manifest.setTableSchema(withoutShield(manifest.getTableSchema()));
      manifest.getRegionManifestsBuilderList().forEach(this::resize);
      return manifest.build().toByteArray();
    }
    if (file.getName().startsWith(REGION_MANIFEST)) {
      SnapshotRegionManifest.Builder region = SnapshotRegionManifest.parseFrom(content).toBuilder();
      resize(region);
      return region.build().toByteArray();
    }
    return descriptor(content)
        .map(table -> ProtobufUtil.prependPBMagic(withoutShield(table).toByteArray()))
        .orElse(content);
  }

  /** Empty for one that a crash left half written, which HBase passes over too. */
  private static Optional<TableSchema> descriptor(byte[] content) {
    if (!ProtobufUtil.isPBMagicPrefix(content)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          TableSchema.parseFrom(
              Arrays.copyOfRange(content, ProtobufUtil.lengthOfPBMagic(), content.length)));
    } catch (InvalidProtocolBufferException e) {
      return Optional.empty();
    }
  }

  /** A link's name is {@code TABLE=REGION-FILE}, and a reference adds {@code .REGION} to a name. */
  private void resize(SnapshotRegionManifest.Builder region) {
    for (SnapshotRegionManifest.FamilyFiles.Builder family : region.getFamilyFilesBuilderList()) {
      for (SnapshotRegionManifest.StoreFile.Builder file : family.getStoreFilesBuilderList()) {
        String name = file.getName().replaceFirst(".*-", "").replaceFirst("\\..*", "");
        Long size = convertedSizes.get(name);
        if (size != null && file.hasFileSize()) {
          file.setFileSize(size);
        }
      }
    }
  }

  private static TableSchema withoutShield(TableSchema table) {
    UnaryOperator<ColumnFamilySchema> clean =
        family ->
            family.toBuilder()
                .clearAttributes()
                .addAllAttributes(otherValues(family.getAttributesList()))
                .clearConfiguration()
                .addAllConfiguration(otherSettings(family.getConfigurationList()))
                .build();
    return table.toBuilder()
        .clearAttributes()
        .addAllAttributes(otherValues(table.getAttributesList()))
        .clearConfiguration()
        .addAllConfiguration(otherSettings(table.getConfigurationList()))
        .clearColumnFamilies()
        .addAllColumnFamilies(table.getColumnFamiliesList().stream().map(clean).toList())
        .build();
  }

  private static List<BytesBytesPair> otherValues(List<BytesBytesPair> pairs) {
    return pairs.stream()
        .filter(pair -> !isOurs(pair.getFirst().toStringUtf8(), pair.getSecond().toStringUtf8()))
        .toList();
  }

  private static List<NameStringPair> otherSettings(List<NameStringPair> pairs) {
    return pairs.stream().filter(pair -> !isOurs(pair.getName(), pair.getValue())).toList();
  }

  /** A table's coprocessor is given as {@code JAR|CLASS|PRIORITY|ARGUMENTS}. */
  private static boolean isOurs(String name, String value) {
    if (name.matches("(?i)coprocessor\\$\\d+")) {
      return value.replaceFirst("^[^|]*\\|", "").strip().startsWith(OUR_PACKAGE);
    }
    return name.equals(StoreEngine.STORE_ENGINE_CLASS_KEY) && value.strip().startsWith(OUR_PACKAGE);
  }
}
