package io.jshmem.spml.rdma;

import io.jshmem.ShmemException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The devices of this host, under the names that UCX gives them. */
final class RdmaDevices {
  private static final String SYSFS = "/sys/class/infiniband";

  private RdmaDevices() {}

  /** Returns the RDMA ports that are up, such as {@code mlx5_0:1}. */
  static List<String> activePorts() {
    List<String> ports = new ArrayList<>();
    for (File device : children(new File(SYSFS))) {
      for (File port : children(new File(device, "ports"))) {
        if (isActive(port)) {
          ports.add(device.getName() + ":" + port.getName());
        }
      }
    }
    return ports;
  }

  /**
   * Returns a value for UCX_NET_DEVICES with the RDMA ports and one interface. Left to itself,
   * UCX's tcp transport listens on every interface.
   */
  static String confinedTo(Optional<InetAddress> address) {
    List<String> devices = activePorts();
    devices.add(address.map(RdmaDevices::interfaceOf).orElse("lo"));
    return String.join(",", devices);
  }

  private static String interfaceOf(InetAddress address) {
    if (address.isLoopbackAddress()) {
      return "lo";
    }
    String advice = "no interface was found for " + address + "; set spml.rdma.devices";
    try {
      NetworkInterface found = NetworkInterface.getByInetAddress(address);
      if (found == null) {
        throw new ShmemException(advice);
      }
      return found.getName();
    } catch (SocketException e) {
      throw new ShmemException(advice, e);
    }
  }

  private static boolean isActive(File port) {
    try {
      return Files.readString(port.toPath().resolve("state")).contains("ACTIVE");
    } catch (IOException e) {
      return false; // The device went away while it was listed.
    }
  }

  private static File[] children(File folder) {
    File[] children = folder.listFiles();
    return children == null ? new File[0] : children;
  }
}
