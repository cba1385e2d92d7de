"""Every speed figure beside its baseline. Name benchmarks to run only those."""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Every figure is for one core unless it says otherwise.
    sys.path.append(str(HERE.parent / "tests"))  # The oracles are baselines too.
    modules = [import_module(path.stem) for path in sorted(HERE.glob("bench_*.py"))]
    benchmarks = {each.__name__: each for module in modules for each in module.BENCHMARKS}
    names = sys.argv[1:] or list(benchmarks)
    if not set(names) <= set(benchmarks):
        sys.exit(f"The benchmarks are: {' '.join(benchmarks)}")
    if len(names) == 1:
        print(f"== {names[0]}")
        benchmarks[names[0]]()
    else:
        for name in names:  # A process each, so that peak memory is its own.
            subprocess.run([sys.executable, __file__, name], check=True)
