package io.jshmem.runtime.select;

import io.jshmem.runtime.config.ConfiguredJob;

/** The installed components, and settings that are valid for them. */
public record Setup(Catalog catalog, ConfiguredJob job) {}
