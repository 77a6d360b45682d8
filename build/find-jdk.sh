# shellcheck shell=bash
# Prints the home of a JDK of version 25 or later: JAVA_HOME's, the PATH's, or one in a usual place.
find_jdk() {
  local candidate line on_path=
  if on_path=$(command -v javac); then
    on_path=$(readlink -f "$on_path")
  fi
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/*; do
    [[ -x $candidate/bin/javac && -r $candidate/release ]] || continue
    while IFS= read -r line; do
      if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] && ((BASH_REMATCH[1] >= 25)); then
        printf '%s\n' "$candidate"
        return
      fi
    done <"$candidate/release"
  done
  echo "jshmem: found no JDK 25. Install one (Eclipse Temurin 25, or the package openjdk-25-jdk)," \
    "and if it is not under /usr/lib/jvm, set JAVA_HOME to it." >&2
  return 1
}
