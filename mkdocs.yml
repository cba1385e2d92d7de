site_name: evo-blotto
site_description: A laboratory for competitive coevolution, built on DEAP
site_dir: build/site
theme: readthedocs
hooks: [docs/site_hook.py]
not_in_nav: /output/*/README.md
validation:
  omitted_files: warn
  anchors: warn

nav:
  - README.md
  - docs/tutorial.md
  - How-to:
      - docs/own-game.md
      - docs/many-players.md
      - docs/adapters.md
      - docs/operators.md
      - docs/extending.md
      - docs/reports.md
      - docs/experiments.md
      - docs/tournaments.md
      - docs/challenge.md
      - docs/contests.md
      - docs/dilemma-classroom.md
      - docs/dilemma-tournament.md
      - docs/notebooks.md
      - docs/clusters.md
  - Games:
      - docs/blotto.md
      - docs/solving.md
      - docs/party.md
      - docs/pong.md
      - docs/tanks.md
      - docs/othello.md
      - docs/dilemma.md
      - docs/dilemma-machines.md
      - docs/dilemma-fixation.md
  - What the experiments found: output/README.md
  - Reference:
      - docs/api.md
      - docs/run-folder.md
      - docs/fields.md
      - docs/limits.md
      - docs/benchmarks.md
      - docs/architecture.md
      - CHANGELOG.md
