site_name: evo-blotto
site_description: A laboratory for competitive coevolution, built on DEAP
site_dir: build/site
theme: readthedocs

nav:
  - index.md
  - tutorial.md
  - How-to:
      - own-game.md
      - adapters.md
      - operators.md
      - extending.md
      - reports.md
      - experiments.md
      - tournaments.md
      - challenge.md
      - contests.md
      - dilemma-classroom.md
      - dilemma-tournament.md
      - notebooks.md
      - clusters.md
  - Games:
      - blotto.md
      - solving.md
      - party.md
      - pong.md
      - tanks.md
      - dilemma.md
      - dilemma-machines.md
      - dilemma-fixation.md
  - Reference:
      - api.md
      - run-folder.md
      - fields.md
      - limits.md
      - benchmarks.md
      - architecture.md
