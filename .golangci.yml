version: "2"

run:
  build-tags: [lab]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocognit
    - gocritic
    - gosec
    - lll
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
    gocognit:
      min-complexity: 30
    gocritic:
      enabled-checks: [initClause, ruleguard]
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/app/testkit/lintrules/rules.go
    lll:
      line-length: 140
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
      - path: (_test\.go|app/testkit/)
        linters: [gosec]
        text: "G(101|122|404|702|710):"
      # The taint analysis (G7xx) does not find the same in every run, so a nolint comment for it would at times count as unused.
      # The demo itself sets the sandbox's URL, and a recording passes the state backend's own JSON on to the engine.
      - path: app/demo/sandboxtf/object\.go
        linters: [gosec]
        text: "G704:"
      - path: app/testkit/replay/record\.go
        linters: [gosec]
        text: "G705:"
      # Tests set up any state that they need, and keep a case or an expected sentence on one line.
      - path: _test\.go
        linters: [gocognit, lll]
      - path: _test\.go
        linters: [gocritic]
        text: "^(ruleguard|initClause):"
      # Stories read best with the harness's words unqualified.
      - path: _test\.go
        linters: [revive]
        source: '^\s*\. ".*/app/testkit/apptest"$'
      # A struct tag cannot be split.
      - linters: [lll]
        source: '`.*(help|doc|json|env):"'

formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
