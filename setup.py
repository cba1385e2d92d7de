"""Installs the start-up hook beside the package. Everything else is in setup.cfg."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithHook(build_py):
    def run(self):
        super().run()
        # An editable install takes nothing from the build folder.
        folder = Path(self.get_finalized_command("install").install_lib if self.editable_mode else self.build_lib)
        source = Path("evo_blotto_hook.py").read_text("utf-8") + "hand_over()"
        line = f"import sys; 'scoop' in str(sys.orig_argv) and exec({source!a}, {{}})"
        (folder / "evo_blotto_hook.pth").write_text(f"# See evo_blotto_hook.py.\n{line}\n", "ascii")
        # PEP 829 has a Python that knows .start files call this, and skip the line above.
        (folder / "evo_blotto_hook.start").write_text("evo_blotto_hook:hand_over\n", "ascii")


setup(cmdclass={"build_py": BuildWithHook})
