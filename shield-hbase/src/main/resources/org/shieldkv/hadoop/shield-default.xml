<?xml version="1.0"?>
<configuration>
  <property><name>fs.AbstractFileSystem.shield.impl</name><value>org.shieldkv.hadoop.ShieldFs</value></property>
</configuration>
