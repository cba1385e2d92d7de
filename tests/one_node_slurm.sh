#!/usr/bin/env bash
# Runs the manual's sbatch recipes on a real Slurm with one node of two cores.
# Needs root, iproute2, and Debian's slurmctld, slurmd, slurm-client and munge.
# Usage: tests/one_node_slurm.sh PYTHON
set -euo pipefail
python=$(realpath --no-symlinks "$1")
root=$(realpath "$(dirname "$0")/..")

# Namespaces of its own keep all of this off the machine's network, and end every daemon along with the script.
if [ $$ != 1 ]; then
  exec unshare --mount --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$python"
fi
mount -t tmpfs -o mode=755 none /run
mkdir /run/munge /run/state /run/spool /run/work /run/bin
cd /run/work
hostname machine
printf '127.0.0.1 localhost\n10.9.0.1 machine\n' > /run/hosts
mount --bind /run/hosts /etc/hosts
ip link set lo up
ip address add 10.9.0.1 dev lo  # Slurm's look-ups fail on a machine that has only 127.0.0.1.

# The node's name is not the machine's, and no job is bound to its cores, so only Slurm's variables can tell.
export SLURM_CONF=/run/slurm.conf
cat > $SLURM_CONF <<'END'
ClusterName=test
SlurmctldHost=machine
SlurmUser=root
StateSaveLocation=/run/state
SlurmdSpoolDir=/run/spool
SlurmctldLogFile=/run/slurmctld.log
SlurmdLogFile=/run/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node1 NodeHostname=machine CPUs=2
PartitionName=all Nodes=node1 Default=YES
END
mungekey --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd -N node1

fail() { tail -n 30 /run/slurm*.log ./*.out; echo "FAILED: $1"; exit 1; }
await() { for _ in $(seq 1200); do "$@" && return; sleep 0.1; done; fail "waited in vain for: $*"; }
is_up() { [ "$(sinfo -h -o %t)" = idle ]; }
is_done() { [ -z "$(squeue -h)" ]; }
exited_with() { scontrol show job "$1" | grep -q " ExitCode=$2:0" || fail "job $1 didn't exit with $2"; }
same() { diff -r results plain || fail "the files differ from those of one process"; rm -r results ./*.out; }
await is_up

# Jobs find no ssh and no scontrol that work.
for program in ssh scontrol; do ln -s /bin/false /run/bin/$program; done
submit() { PATH=/run/bin:$(dirname "$python"):$PATH sbatch --parsable "$@"; }
# The recipes are the manual's own, by their order there.
awk '/^```/ {keep = 0} keep {print > ("recipe" n)} /^```bash/ {keep = 1; n++}' "$root/docs/how-to/clusters.md"

# So that no check depends on speed: while "hold" exists, a run crawls from generation 5 on.
cat > study.py <<'END'
import os, pathlib, time
from evo_blotto.experiment import PROGRESS, experiment
from evo_blotto.games import blotto

def make():
    from evo_blotto.runs import folder
    folder.SECONDS = 1000
    return blotto.toolbox()

def watch(run):
    if run.last.number >= 5 and os.path.exists("hold"):
        pathlib.Path(f"busy/{os.getpid()}").touch()
        time.sleep(1)

@experiment()
def main(lab):
    lab.seeds = 4
    lab.score(lab.run({"a": make}, size=8, generations=300, effort=0, report=False, watch=watch), [PROGRESS])

if __name__ == "__main__":
    main()
END
"$python" study.py --out plain > plain.out 2>&1 || fail "exit code $?"
hold() { rm -rf busy; mkdir busy; touch hold; }
both_busy() { [ "$(ls busy | wc -l)" = 2 ]; }

echo "a job keeps to its cores"
submit -c1 -o cores.out --wrap 'python -c "from evo_blotto import parallel; print(parallel.threads())"' > /dev/null
await is_done
[ "$(cat cores.out)" = 1 ] || fail "more threads than cores"

echo "one node: two workers, SIGTERM saves both runs, and the same job goes on"
hold
job=$(submit -c2 recipe1)
await both_busy
scancel "$job"  # As at the time limit, which would take a minute: SIGTERM to every process, and later SIGKILL.
await is_done
grep -q "Started 2 workers: 2 on machine" "slurm-$job.out" || fail "the workers went unsaid"
exited_with "$job" 143
"$python" -c "
from evo_blotto import load
assert all(load(f'results/runs/study/a/seed-{seed}').last.number >= 5 for seed in (1, 2))" || fail "a run wasn't saved"
rm hold
job=$(submit -c2 recipe1)
await is_done
exited_with "$job" 0
same

echo "the copies that srun starts share the runs"
hold
job=$(submit -N1 --ntasks-per-node=2 -c1 recipe2)
await both_busy
rm hold
await is_done
exited_with "$job" 0
same

echo "an array shares the runs, and takes up that of a killed copy"
hold
job=$(submit --array=1-2 -c1 recipe3)
await both_busy
kill -KILL "$(ls busy | head -n 1)"
rm hold
await is_done
exited_with "$job" 0
same
echo "One node of Slurm: passed"
