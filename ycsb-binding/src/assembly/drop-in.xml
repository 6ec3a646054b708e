<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>drop-in</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <excludes>
        <!-- YCSB has its own jars. -->
        <exclude>site.ycsb:core</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
  <fileSets>
    <fileSet>
      <directory>src/main/resources/org/shieldkv/ycsb/workloads</directory>
      <outputDirectory>workloads</outputDirectory>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>src/assembly/bindings.properties</source>
    </file>
  </files>
</assembly>
