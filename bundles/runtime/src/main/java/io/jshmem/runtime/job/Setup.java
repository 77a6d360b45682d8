package io.jshmem.runtime.job;

import io.jshmem.runtime.config.ConfiguredJob;
import io.jshmem.runtime.select.Catalog;

/** The installed components, and settings that are valid for them. */
public record Setup(Catalog catalog, ConfiguredJob job) {}
