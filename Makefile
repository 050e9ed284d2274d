SHELL := /bin/bash
.SHELLFLAGS := -o pipefail -c
export PATH := $(CURDIR)/.build/bin:$(PATH)
export CGO_ENABLED := 0

LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
LIBRARIES := assets/static/codemirror

.PHONY: gavel dist test-install test-rpm run test test-race fuzz test-cgroup2 crash-test soak lint bench

# Without npm the pages still work, with plainer formulas and a plain text box.
gavel:
	@$(MAKE) -s $(LIBRARIES) || echo "Building without KaTeX and CodeMirror, which need npm and its registry." >&2
	go build -buildvcs=auto -trimpath -o gavel .

dist: $(LIBRARIES)
	rm -rf dist
	systemd/packaging/build dist 'amd64 arm64' 'deb rpm' -buildvcs=auto -trimpath -ldflags=-s

run:
	@.ci/install compilers
	@$(MAKE) -s gavel
	./gavel serve

# The property tests draw the same cases each time; RAPID_SEED=0 draws new ones.
RAPID_SEED ?= 1
test:
	@.ci/install tests
	@$(MAKE) -s $(LIBRARIES)
	RAPID_SEED=$(RAPID_SEED) go test -timeout 40m ./...

# The same tests under the race detector, which the servers that they start have too.
test-race:
	@.ci/install tests
	@$(MAKE) -s $(LIBRARIES)
	CGO_ENABLED=1 go test -race -timeout 30m ./...

# Each parser in turn, as in: make fuzz FUZZTIME=5m FUZZ=LaTeX
FUZZTIME := 10s
fuzz:
	.ci/fuzz $(FUZZTIME) $(FUZZ)

# The sandbox's tests in a guest with systemd and cgroup v2, as root and as an ordinary user.
# Then the .deb, and gavel install --user, must each be the only step before an AC.
test-cgroup2: .build/guest/guest
	go test -c -o .build/guest/sandbox.test ./judge/sandbox
	gcc -static -pthread -o .build/guest/probe judge/sandbox/testdata/probe.c
	cd .build/guest && ../../.ci/in-vm -- bash -ec \
		'GAVEL_TEST_PROBE=/src/probe ./sandbox.test; su - tester -c "GAVEL_TEST_PROBE=/src/probe /src/sandbox.test"; ./guest deb stop user'

# An installation's whole life, on cgroup v2 and v1. IN_VM_SUITE=trixie picks another Debian release.
test-install: .build/guest/guest
	cd .build/guest && ../../.ci/in-vm --timeout 1800 -- ./guest deb service watchdog stopped port-80 upgrade purge elsewhere
	cd .build/guest && ../../.ci/in-vm --timeout 1800 -- ./guest bare user user-life container
	cd .build/guest && ../../.ci/in-vm --timeout 1800 --cgroup 1 -- ./guest deb service stopped

# The .rpm's life, under the rpm of the host's Debian release.
test-rpm: FORMAT := rpm
test-rpm: .build/guest/guest
	mkdir -p .build/guest/rpm/partial
	cd .build/guest/rpm && apt-get install -qqy --download-only --no-install-recommends -o Debug::NoLocking=true \
		-o Dir::State::status=/dev/null -o Dir::Cache::archives="$$PWD" rpm && dpkg-scanpackages . >Packages
	cd .build/guest && ../../.ci/in-vm --timeout 1800 -- ./guest rpm

FORMAT := deb
.PHONY: .build/guest/guest
.build/guest/guest:
	rm -rf .build/guest/{*.deb,*.rpm,rpm}
	systemd/packaging/build .build/guest amd64 $(FORMAT) -ldflags=-s
	cp .ci/guest $@

# The long forms of two tests: 200 kills under load, and 20 minutes of load.
crash-test:
	go test ./web/e2e -count 1 -v -timeout 2h -run '^TestCrashes$$' -kills 200

soak:
	go test ./web/e2e -count 1 -v -timeout 30m -run '^TestSoak$$' -soak 20m

lint: $(LIBRARIES)
	go run $(LINTER) run
	npm --prefix assets run --silent lint

# One package at a time, so that nothing else runs. docs/performance.md names the peers' variables.
bench:
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 30m ./... | grep -vE '^(\?|ok|PASS|goos|goarch|cpu|pkg)'

$(LIBRARIES): assets/package-lock.json assets/tools/vendor.js $(wildcard assets/editor/*.js)
	npm --prefix assets ci --silent --no-audit --no-fund
	npm --prefix assets run --silent build
	@touch $@
