<?xml version="1.0"?>
<configuration>
  <property><name>fs.AbstractFileSystem.shield.impl</name><value>org.shieldkv.hadoop.ShieldFs</value></property>
  <!-- SHIELD learns where ExportSnapshot copies to from the configuration that a task opens its
       source with. A task of a local job would share the file system that the tool opened before
       it knew. The value is "true" in a map task, and no boolean anywhere else. -->
  <property>
    <name>exportsnapshot.from.fs.shield.impl.disable.cache</name>
    <value>${mapreduce.task.ismap}</value>
  </property>
</configuration>
