version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nolintlint, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      locale: ""
    depguard:
      rules:
        judging-knows-no-server:
          files: ["**/judge/**", "!**/judge/queue/**", "!**/cli/**", "!$test"]
          deny:
            - {pkg: gavel/web, desc: judging knows nothing of HTTP}
            - {pkg: gavel/store, desc: the store imports the models and never the reverse}
            - {pkg: gavel/admit, desc: judging asks its Turns and knows no policy}
            - {pkg: net/http, desc: judging knows nothing of HTTP}
        lower-layers-know-no-web:
          files: ["**/judge/queue/**", "**/store/**", "**/admit/**", "!**/cli/**", "!$test"]
          deny:
            - {pkg: gavel/web, desc: imports point from web downwards}
        admit-stands-alone:
          files: ["**/admit/**", "!**/cli/**", "!$test"]
          deny:
            - {pkg: gavel/store, desc: admit is handed its storage}
            - {pkg: gavel/judge, desc: admit knows work only by its cost}
        use-cases-know-no-door:
          files: ["**/web/service/**", "!$test"]
          deny:
            - {pkg: github.com/gofiber, desc: a use case serves every door}
            - {pkg: gavel/web/route, desc: a use case serves every door}
            - {pkg: gavel/web/service/, desc: the core imports no feature and no feature another}
        fiber-only-in-web:
          files: ["!**/web/**"]
          deny:
            - {pkg: github.com/gofiber, desc: HTTP belongs in web}
        bbolt-only-in-store:
          files: ["!**/store/**", "!$test"]
          deny:
            - {pkg: go.etcd.io/bbolt, desc: records belong in store}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
