<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="jshmem-${project.version}">
  <feature name="jshmem" version="${project.version}" description="OpenSHMEM for the JVM: jobs on one host">
    <config name="org.apache.karaf.command.acl.jshmem">
      set = admin
      evict = admin
      backup = admin
    </config>

    <!-- Declarative Services, unless the server has it. -->
    <bundle dependency="true" start-level="30">mvn:org.osgi/org.osgi.util.function/1.2.0</bundle>
    <bundle dependency="true" start-level="30">mvn:org.osgi/org.osgi.util.promise/1.3.0</bundle>
    <bundle dependency="true" start-level="30">mvn:org.osgi/org.osgi.service.component/1.5.1</bundle>
    <bundle dependency="true" start-level="30">mvn:org.apache.felix/org.apache.felix.scr/2.2.18</bundle>

    <bundle start-level="70">mvn:io.jshmem/jshmem-api/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-spi/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-atomic-basic/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-atomic-hardware/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-bootstrap-local/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-consensus-fixed/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-runtime/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-control/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-names/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-replicated/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-management/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-consensus-host/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-lock-queue/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-lock-ticket/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-memheap-bestfit/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-memheap-buddy/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-p2p-envelope/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-scoll-basic/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-spml-shm/${project.version}</bundle>
    <!-- It starts after all components and stops before them. -->
    <bundle start-level="75">mvn:io.jshmem/jshmem-job/${project.version}</bundle>
  </feature>

  <feature name="jshmem-named" version="${project.version}" description="Named arrays and locks, and replicated maps and queues">
    <feature version="${project.version}">jshmem</feature>
    <bundle start-level="70">mvn:io.jshmem/jshmem-chronicle/${project.version}</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-directory-chronicle/${project.version}</bundle>
  </feature>

  <feature name="jshmem-tcp" version="${project.version}" description="The TCP transport">
    <feature version="${project.version}">jshmem</feature>
    <bundle start-level="70">mvn:io.jshmem/jshmem-spml-tcp/${project.version}</bundle>
  </feature>

  <feature name="jshmem-rdma" version="${project.version}" description="The RDMA transport, through the host's UCX">
    <feature version="${project.version}">jshmem</feature>
    <bundle start-level="70">mvn:io.jshmem/jshmem-spml-rdma/${project.version}</bundle>
  </feature>

  <feature name="jshmem-hazelcast" version="${project.version}" description="Jobs across hosts">
    <feature version="${project.version}">jshmem-tcp</feature>
    <bundle start-level="70">mvn:io.jshmem/jshmem-consensus-raft/${project.version}</bundle>
    <bundle start-level="70">mvn:com.hazelcast/hazelcast/5.7.0</bundle>
    <bundle start-level="70">mvn:io.jshmem/jshmem-bootstrap-hazelcast/${project.version}</bundle>
  </feature>
</features>
