<?xml version="1.0" encoding="UTF-8"?>
<!-- The extension adds the beans, since one of them needs an API that a server may lack. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee" version="4.0" bean-discovery-mode="none"/>
