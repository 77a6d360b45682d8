<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="tickets">
  <repository>mvn:io.jshmem/jshmem-features/0.1.0/xml/features</repository>

  <feature name="tickets" version="0.1.0">
    <feature>jshmem-named</feature>
    <feature>jshmem-tcp</feature>
    <bundle>file:tickets.jar</bundle>
  </feature>
</features>
