site_name: spectral_absa
theme: readthedocs
hooks: [scripts/docs/site.py]
watch: [README.md, model_cards, src]
markdown_extensions: [tables, pymdownx.superfences]
strict: true
validation: { anchors: warn, absolute_links: warn, unrecognized_links: warn, omitted_files: warn }
not_in_nav: model_cards/*
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options: { show_source: false, show_root_heading: true, heading_level: 3 }
nav:
  - index.md
  - files.md
  - surveys.md
  - key-points.md
  - topics.md
  - reports.md
  - report-page.md
  - monthly.md
  - languages.md
  - pipelines.md
  - training.md
  - labelling.md
  - speed.md
  - serving.md
  - scaling.md
  - sharing.md
  - reference.md
  - models.md
  - architecture.md
  - reproduction.md
