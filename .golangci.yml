version: "2"

run:
  build-tags: [lab]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gosec:
      excludes:
        # Running the engine, and opening paths under the data directory, are this program's job.
        - G204
        - G304
        - G703
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Tests make up secrets, seed their randomness, and take their servers from the environment.
      - path: _test\.go
        linters: [gosec]
        text: "G(101|122|404|702|710):"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
