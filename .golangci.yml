version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - durationcheck
    - errorlint
    - forcetypeassert
    - gocritic
    - gosec
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gosec:
      excludes:
        - G104 # errcheck covers unchecked errors
        - G115 # integer conversions
        - G204 # Satchel starts mongod and its installers by path, with no shell
        - G304 # reading the files that the operator names is the job
        - G602 # slice bounds, which it guesses wrongly
        - G703 # as G304
        - G705 # takes JSON responses for HTML
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    paths: [node_modules]
    rules:
      # Tests use seeded randomness and start processes, and a failed type assertion fails them.
      - path: _test\.go
        linters: [gosec, forcetypeassert]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
