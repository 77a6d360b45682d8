package io.jshmem.control.swap;

import io.jshmem.control.driver.ControlThread;
import io.jshmem.control.driver.RegionChannel;
import io.jshmem.control.routing.Transports;

/** The ways by which a PE's control plane reaches the other PEs. */
public record ControlLinks(ControlThread log, RegionChannel channel, Transports transports) {}
