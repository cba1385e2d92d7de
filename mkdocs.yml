site_name: evo-blotto
site_description: A laboratory for competitive coevolution, built on DEAP
site_dir: build/site
theme: readthedocs
hooks: [docs/site_hook.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [docs/griffe_extension.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            separate_signature: true
            show_source: false
            show_bases: false
            show_labels: false
            show_attribute_values: false
            show_if_no_docstring: true
            docstring_section_style: list
            members: false
not_in_nav: /output/*/README.md
validation:
  omitted_files: warn
  anchors: warn

nav:
  - README.md
  - docs/tutorial.md
  - How-to:
      - docs/how-to/own-game.md
      - docs/how-to/simulators.md
      - docs/how-to/many-players.md
      - docs/how-to/adapters.md
      - docs/how-to/operators.md
      - docs/how-to/extending.md
      - docs/how-to/reports.md
      - docs/how-to/comparing.md
      - docs/how-to/experiments.md
      - docs/how-to/tournaments.md
      - docs/how-to/challenge.md
      - docs/how-to/contests.md
      - docs/how-to/dilemma-classroom.md
      - docs/how-to/dilemma-tournament.md
      - docs/how-to/notebooks.md
      - docs/how-to/clusters.md
  - Games:
      - docs/games/blotto.md
      - docs/games/solving.md
      - docs/games/party.md
      - docs/games/pong.md
      - docs/games/tanks.md
      - docs/games/othello.md
      - docs/games/dilemma.md
      - docs/games/dilemma-machines.md
      - docs/games/dilemma-fixation.md
  - What the experiments found: output/README.md
  - Reference:
      - docs/reference/api.md
      - docs/reference/run-folder.md
      - docs/reference/fields.md
      - docs/reference/limits.md
      - docs/reference/benchmarks.md
      - docs/reference/architecture.md
      - CHANGELOG.md
