package org.apache.hadoop.hbase.testclassification;

/** HBase's tests need this category, which its tests jar lacks. */
public interface RegionServerTests {}
