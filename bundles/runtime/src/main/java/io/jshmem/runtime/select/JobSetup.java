package io.jshmem.runtime.select;

import io.jshmem.runtime.config.ConfiguredJob;

/** The installed components, and settings that are valid for them. */
public record JobSetup(Catalog catalog, ConfiguredJob job) {}
