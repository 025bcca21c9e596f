# scripts/site.sh builds this. hooks.py adds the repository's pages, and takes the navigation from docs/README.md.
site_name: clustersim
docs_dir: pages
site_dir: ../build/site
hooks: [hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The default fonts come from another host.
  icon: {logo: material/server}
  features: [navigation.tabs, navigation.footer, navigation.prune, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra_css: [assets/manual.css]
extra:
  generator: false
  homepage: index.html
  # Unless a script is named iframe-worker, the plug-in `offline` loads one from another host.
  polyfills: [assets/iframe-worker.js, assets/search-options.js]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.magiclink
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # As GitHub does

plugins:
  - offline
  - search:
      separator: '[\s,;:=.()\[\]/"]+|--' # An option such as --share-nodes is one word.
  - mkdocstrings:
      handlers:
        python:
          paths: [../python]
          options:
            allow_inspection: false # Reads the sources, and imports nothing.
            filters: ["!^_", "^__len__$"]
            inherited_members: true
            members_order: [__all__, source]
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
