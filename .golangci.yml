version: "2"
run:
  build-tags: [ros1, ros2, peers, browser]
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    gocritic:
      disabled-checks: [captLocal] # matrices keep the capital letters of the literature
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
