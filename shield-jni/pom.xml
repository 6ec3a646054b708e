<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.shieldkv</groupId>
    <artifactId>shield-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>shield-jni</artifactId>
  <name>SHIELD for RocksJava</name>
  <description>The encrypting file system and ShieldEnv</description>

  <properties>
    <!-- A folder that holds the pinned native packages, in place of fetching them. -->
    <shield.native.prefix/>
    <!-- RocksJava asserts that a transaction owns its handle, which a recovered one does not. -->
    <test.jvm.options>-da:org.rocksdb.Transaction</test.jvm.options>
    <test.forks>2</test.forks>
    <jmh.skip>false</jmh.skip>
    <skipNativeTests>${skipTests}</skipNativeTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.shieldkv</groupId>
      <artifactId>shield-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
    <dependency>
      <!-- For the one interface that ShieldConfigSetter implements. -->
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-minikdc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>${project.build.directory}/native/resources</directory>
      </resource>
    </resources>
    <plugins>
      <!-- The exec plug-in would bury the name of a missing prerequisite under a stack trace. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>native-prerequisites</id>
            <phase>initialize</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="${project.basedir}/native" outputproperty="missing">
                  <arg value="check"/>
                  <env key="JAVA_HOME" value="${java.home}"/>
                  <env key="SHIELD_NATIVE_PREFIX" value="${shield.native.prefix}"/>
                </exec>
                <fail message="${missing}">
                  <condition>
                    <length string="${missing}" when="greater" length="0"/>
                  </condition>
                </fail>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- What the tests of library loading start other JVMs with. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>loading-test-jars</id>
            <phase>generate-test-resources</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <stripVersion>true</stripVersion>
              <stripClassifier>true</stripClassifier>
              <outputDirectory>${project.build.directory}/test-jars</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>10.1.3</version>
                </artifactItem>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>9.7.3</version>
                  <destFileName>unsupported.jar</destFileName>
                </artifactItem>
                <artifactItem>
                  <groupId>org.springframework.boot</groupId>
                  <artifactId>spring-boot-loader</artifactId>
                  <version>3.5.16</version>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>${project.basedir}/native</executable>
          <environmentVariables>
            <JAVA_HOME>${java.home}</JAVA_HOME>
            <SHIELD_NATIVE_PREFIX>${shield.native.prefix}</SHIELD_NATIVE_PREFIX>
            <SHIELD_TEST_MODE>${shield.test.mode}</SHIELD_TEST_MODE>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>native-build</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <arguments>
                <argument>build</argument>
              </arguments>
            </configuration>
          </execution>
          <execution>
            <id>native-test</id>
            <phase>test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <skip>${skipNativeTests}</skip>
              <arguments>
                <argument>test</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Runs the tests of local databases on RocksJava 10.1.3. -->
    <profile>
      <id>older-rocksjava</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <classpathDependencyExcludes>org.rocksdb:rocksdbjni</classpathDependencyExcludes>
              <additionalClasspathElements>${project.build.directory}/test-jars/rocksdbjni.jar</additionalClasspathElements>
              <excludes>
                <!-- Tables of format_version 7 are in the fixtures. -->
                <exclude>*Format1Test</exclude>
                <exclude>*Hdfs*, Offload*, KerberosTest, OtherFileSystemsTest, NativeLoadingTest</exclude>
              </excludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>native-prefix-from-environment</id>
      <activation>
        <property>
          <name>env.SHIELD_NATIVE_PREFIX</name>
        </property>
      </activation>
      <properties>
        <shield.native.prefix>${env.SHIELD_NATIVE_PREFIX}</shield.native.prefix>
      </properties>
    </profile>
  </profiles>
</project>
