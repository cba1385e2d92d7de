#!/usr/bin/env bash
# Runs an experiment over two hosts, which are network namespaces with an sshd each. Needs root, iproute2 and OpenSSH.
# Usage: tests/two_hosts.sh PYTHON
set -euo pipefail
python=$(realpath --no-symlinks "$1")
script=$(realpath "$(dirname "$0")/../experiments/default.py")

# Namespaces of its own keep all of this off the machine's network, and end every process along with the script.
if [ $$ != 1 ]; then
  exec unshare --mount --net --pid --fork --kill-child --mount-proc bash "$0" "$python"
fi
mount -t tmpfs none /run
mkdir /run/sshd /run/work /run/host1
export TMPDIR=/run/host1
cd /run/work
ssh-keygen -q -t ed25519 -N "" -f host_key
ssh-keygen -q -t ed25519 -N "" -f user_key
echo "* $(cat host_key.pub)" > known_hosts
touch ssh_config
printf '#!/bin/sh\nexec ssh -F %s/ssh_config -i %s/user_key -oUserKnownHostsFile=%s/known_hosts -oLogLevel=ERROR "$@"\n' \
  "$PWD" "$PWD" "$PWD" > ssh
chmod +x ssh

printf '127.0.0.1 localhost %s\n10.9.0.2 host2\n10.9.0.3 host3\n' "$(hostname)" > hosts
mount --bind hosts /etc/hosts
ip link set lo up
ip netns attach host1 $$
plug() { ip -n host$1 address add 10.9.0.$1 peer 10.9.0.$2 dev to$2; ip -n host$1 link set to$2 up; }
for n in 2 3; do
  ip netns add host$n
  mkdir /run/host$n
  for m in $(seq $((n - 1))); do
    ip link add to$m netns host$n type veth peer name to$n netns host$m
    plug $n $m
    plug $m $n
  done
  ip -n host$n link set lo up
  ip netns exec host$n unshare --uts sh -c "hostname host$n && /usr/sbin/sshd -f /dev/null -h $PWD/host_key \
    -oAuthorizedKeysFile=$PWD/user_key.pub -oStrictModes=no -oPidFile=none -oPermitRootLogin=yes -oAddressFamily=inet \
    -oClientAliveInterval=3 -oGatewayPorts=yes -oSetEnv=TMPDIR=/run/host$n"
done

fail() { cat log; echo "FAILED: $1"; exit 1; }
await() { for _ in $(seq 600); do "$@" && return; sleep 0.1; done; fail "waited in vain for: $*"; }
same() { diff -r -x .lock "$1/runs" plain/runs || fail "$1 differs from a run on threads"; }
no_folders() { [ -z "$(find "$@" -mindepth 1)" ]; }
no_workers() { ! pgrep -f 'evo_blotto.parallel|scoop.bootstrap' > /dev/null; }

# So that no check depends on speed: host2 waits until host3 is well into a run, and in "cut" host3 stays there.
cat - "$script" > default.py <<'END'
import pathlib, socket, time
from evo_blotto.runs.folder import Writer

def in_step(writer, run, append=Writer.append):
    append(writer, run)
    host, busy = socket.gethostname(), pathlib.Path(writer.folder.parts[0], "busy")
    if host == "host3" and writer.run.last.number == 50:
        busy.touch()
        time.sleep(1000 * (busy.parent.name == "cut"))
    while host == "host2" and not busy.exists():
        time.sleep(0.05)

Writer.append = in_step
END
plan=("$PWD/default.py" --seeds 4 --generations 100 --out)
hosts=(--ssh-executable "$PWD/ssh" --hosts host2 host3 -n 2)
"$python" "${plan[@]}" plain > log 2>&1 || fail "exit code $?"

for launcher in "evo_blotto cluster" scoop; do
  echo "$launcher uses both hosts, and gives the same bytes"
  timeout 200 "$python" -m $launcher "${hosts[@]}" "${plan[@]}" "$launcher" > log 2>&1 || fail "exit code $?"
  grep -q "on host2:" log && grep -q "on host3:" log || fail "a host did nothing"
  same "$launcher"
  await no_workers
  await no_folders /run/host?
done

echo "a bare line offers a host's cores, and the user's own LocalForward does no harm"
echo 'import evo_blotto' > nothing.py
echo 'host[2-3]' > bare
printf 'LocalForward 8888 localhost:8888\nExitOnForwardFailure yes\n' > ssh_config
timeout 60 "$python" -m scoop --ssh-executable "$PWD/ssh" --hostfile bare -n $(($(nproc) + 1)) nothing.py \
  > log 2>&1 || fail "exit code $?"
grep -q "workers: $(nproc) on host2, 1 on host3" log || fail "other workers were started"
: > ssh_config

echo "a host that forbids forwarding is named"
cp user_key.pub allowed
sed -i 's/^/no-port-forwarding /' user_key.pub
timeout 60 "$python" -m scoop "${hosts[@]}" nothing.py > log 2>&1 && fail "exit code 0"
grep -q "must allow the forwarding" log || fail "the cause went unsaid"
cp allowed user_key.pub

echo "a host with an unknown key is refused"
mv known_hosts known_before
timeout 60 "$python" -m scoop "${hosts[@]}" "${plan[@]}" never > log 2>&1 && fail "exit code 0"
grep -q "Host key verification failed" log || fail "the key went unchecked"
mv known_before known_hosts
await no_folders /run/host?

echo "no port is open, even under GatewayPorts, and a host may go dark"
timeout 200 "$python" -m scoop "${hosts[@]}" "${plan[@]}" cut > log 2>&1 &
await test -e cut/busy
for where in "" "ip netns exec host2" "ip netns exec host3"; do
  $where ss -Hltn | awk '{print $4}' | grep -v ':22$' && fail "an open port"
done
ip link set to3 down
ip netns pids host3 | xargs kill -KILL
wait $! || fail "exit code $?"
grep -q "Worker host3:.* is gone" log || fail "the loss went unsaid"
same cut
await no_workers
await no_folders /run/host1 /run/host2

echo "a host that can't be reached is named"
timeout 60 "$python" -m evo_blotto cluster "${hosts[@]}" "${plan[@]}" never > log 2>&1 && fail "exit code 0"
grep -q "host3 didn't start" log || fail "the host went unnamed"
await no_workers
echo "Two hosts: passed"
