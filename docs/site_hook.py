"""MkDocs takes the pages from the project's own folders, so that a link is the same in the site and in a checkout."""

from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parent.parent
SHOWN = ["README.md", "CHANGELOG.md", "LICENSE", "docs/**/*.md", "docs/*.gif", "examples/*.*", "experiments/*.py"]
SHOWN += ["output/README.md", "output/*/*.*", "output/*/figures/*"]
SHOWN += ["evo_blotto/games/blotto/assembly.py", "evo_blotto/games/dilemma/textbook.py"]


def on_files(files, config):
    for file in list(files):
        if file.src_dir == config.docs_dir:
            files.remove(file)
    for pattern in SHOWN:
        for path in sorted(ROOT.glob(pattern)):
            if path.is_file() and not path.name.startswith("."):
                place = path.relative_to(ROOT).as_posix()
                files.append(File(place, str(ROOT), config.site_dir, config.use_directory_urls))
    return files
