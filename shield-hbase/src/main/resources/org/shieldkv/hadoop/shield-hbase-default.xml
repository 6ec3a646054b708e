<?xml version="1.0" encoding="UTF-8"?>
<!-- Defaults of a process whose hbase.rootdir is on shield://. -->
<configuration>
  <property>
    <name>hbase.coprocessor.master.classes</name>
    <value>org.shieldkv.hbase.RegionStoreGuard</value>
  </property>
  <property>
    <name>hbase.coprocessor.user.region.classes</name>
    <value>org.shieldkv.hbase.BulkLoadGuard</value>
  </property>
</configuration>
