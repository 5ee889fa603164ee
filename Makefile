# `make run` and `make test` need only Go: without an engine on PATH they fetch a pinned OpenTofu.
WITH_ENGINE = engine=$$(go run ./cmd/find-engine bin) && SUTLER_ENGINE="$$engine"
BENCH ?= .
LISTEN ?= 127.0.0.1:8080
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Tests build the program as it is shipped, and share its build cache.
export CGO_ENABLED = 0

# The packages whose tests run a server in their own process, on recorded plans.
IN_PROCESS = ./app/stories ./app/web ./app/api ./app/cli
# Most tests wait for a server much of the time, so more of them run at once than there are cores.
GO_TEST = SUTLER_TEST_PROGRAM="$(CURDIR)/bin/sutler" go test -count=1 -parallel 8 -timeout 30m

.PHONY: run build dist test test-race test-lab test-all record cover lab bench lint generate check-generated

run: build
	@$(WITH_ENGINE) exec bin/sutler demo --sample --data .data/demo --listen $(LISTEN)

build:
	go build -o bin/sutler ./cmd/sutler

dist:
	.ci/dist "$(VERSION)" $(PLATFORMS)

test: build
	@$(WITH_ENGINE) $(GO_TEST) -short ./...

# SQLite is C that was turned into Go. With the detector it is many times slower, and none of its races would be Sutler's.
# Its driver keeps the detector: the linker may take anyone's copy of sync.Map's generic code, and one without it reports false races.
TRANSLATED_C = modernc.org/sqlite/lib modernc.org/libc
RACE = -race -gcflags='modernc.org/...=-d=checkptr=0' $(foreach package,$(TRANSLATED_C),-gcflags='$(package)=-race=false -d=checkptr=0')

test-race: build
	@$(WITH_ENGINE) CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) $(RACE) $(IN_PROCESS)

test-lab: build
	.ci/lab .ci/lab-tests $(IN_PROCESS)

test-all: test test-race
	.ci/lab .ci/all-tests

record: build
	@$(WITH_ENGINE) SUTLER_TEST_RECORDINGS=record $(GO_TEST) $(IN_PROCESS) $(if $(RUN),-run '$(RUN)')

cover:
	@$(WITH_ENGINE) .ci/cover

lab: build
	@LAB_DIR=$${LAB_DIR:-$${TMPDIR:-/tmp}/sutler-lab-$$(id -u)} .ci/lab .ci/lab-portal bin/sutler $(LISTEN)

bench:
	.ci/lab$(if $(ATLANTIS_BIN),-offline) env SUTLER_ENGINE=tofu go test -tags lab -timeout 1h -run '^$$' -bench '$(BENCH)' -benchtime 1x ./app/e2e

lint:
	go build ./...
	go vet -tags lab ./...
	tools=$$(.ci/install lint) && "$$tools/bin/golangci-lint" run

generate:
	go tool templ fmt views
	go tool templ generate

check-generated:
	@before=$$(cat views/*/*.templ views/*/*_templ.go | cksum) && $(MAKE) -s generate && \
	after=$$(cat views/*/*.templ views/*/*_templ.go | cksum) && \
	{ [ "$$before" = "$$after" ] || { echo "The generated views were out of date. Commit what 'make generate' has just written."; exit 1; }; }
	go mod tidy -diff
