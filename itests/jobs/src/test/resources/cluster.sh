#!/usr/bin/env bash
# Usage: cluster.sh HOSTS COMMAND...
# Runs a command in a cluster that no packet can leave, and that needs no privilege. Each of the hosts, such as "a b c",
# has its own network namespace, name, /dev/shm and sshd. Fails if the command leaves a JVM or a heap behind.
# With CLUSTER_KEEP_ROOT set, the command may change the network.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if (($$ != 1)); then
  exec unshare --map-root-user --net --mount --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

read -ra hosts <<<"$1"
shift
# As root, sshd and slurmd would change to users that this namespace does not have.
as_user=(unshare --map-user=1000 --map-group=1000)

mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
export HOME=/run/home
mkdir -p "$HOME/.ssh"
hostname front
echo "tester:x:1000:1000::$HOME:/bin/sh" >/run/passwd
printf '127.0.0.1 localhost\n10.9.0.254 front\n' >/run/hosts
mount --bind /run/passwd /etc/passwd
mount --bind /run/hosts /etc/hosts
ip link set lo up
ip link add name switch type bridge
ip address add 10.9.0.254/24 dev switch
ip link set switch up

if ((${#hosts[@]} > 0)); then
  ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
  cp "$HOME/.ssh/id_ed25519.pub" "$HOME/.ssh/authorized_keys"
  echo "* $(cat "$HOME/.ssh/id_ed25519.pub")" >"$HOME/.ssh/known_hosts"
  # The machine's own files belong to a user whom this namespace does not know, so ssh would refuse them.
  mount -t tmpfs tmpfs /etc/ssh
  echo "Port 2222" >/etc/ssh/ssh_config
  cat >/etc/ssh/sshd_config <<CONFIG
Port 2222
HostKey $HOME/.ssh/id_ed25519
StrictModes no
KexAlgorithms curve25519-sha256
SetEnv "TMPDIR=${TMPDIR:-/tmp}" "JAVA_HOME=${JAVA_HOME:-}"
CONFIG
fi

number=0
for host in "${hosts[@]}"; do
  address=10.9.0.$((++number))
  echo "$address $host" >>/run/hosts
  ip netns add "$host"
  ip link add name "to-$host" master switch up type veth peer name eth0 netns "$host"
  ip -n "$host" address add "$address/24" dev eth0
  ip -n "$host" link set eth0 up
  ip -n "$host" link set lo up
  # shellcheck disable=SC2016 # The inner shell expands them.
  nsenter "--net=/run/netns/$host" unshare --mount --uts \
    sh -c 'hostname "$0" && mount -t tmpfs tmpfs /dev/shm && exec "$@"' "$host" \
    "${as_user[@]}" "$(command -v sshd)" -D -E "/run/sshd-$host.log" -o "PidFile=/run/sshd-$host" </dev/null &
  # It writes the file once it listens.
  until [[ -s /run/sshd-$host ]]; do
    kill -0 $! || { cat "/run/sshd-$host.log" >&2 && exit 99; }
    sleep 0.02
  done
done

status=0
if [[ -v CLUSTER_KEEP_ROOT ]]; then
  "$@" || status=$?
else
  "${as_user[@]}" "$@" || status=$?
fi

deadline=$((SECONDS + 30))
while grep -qsE '^[0-9]+ \(java\) [^Z]' /proc/[0-9]*/stat; do
  ((SECONDS < deadline)) || { echo "cluster.sh: a JVM is left" >&2 && exit 99; }
  sleep 0.05
done
for host in "${hosts[@]}"; do
  left=$(ls "/proc/$(cat "/run/sshd-$host")/root/dev/shm")
  [[ -z $left ]] || { echo "cluster.sh: $host still has $left" >&2 && exit 99; }
done
exit "$status"
