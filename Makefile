# `make run` and `make test` need only Go: without an engine on PATH they fetch a pinned OpenTofu.
WITH_ENGINE = engine=$$(go run ./cmd/find-engine bin) && SUTLER_ENGINE="$$engine"
BENCH ?= .
LISTEN ?= 127.0.0.1:8080
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Tests build the program as it is shipped, and share its build cache.
export CGO_ENABLED = 0

.PHONY: run build dist test lab test-lab bench lint generate check-generated

run: build
	@$(WITH_ENGINE) exec bin/sutler demo --data .data/demo --listen $(LISTEN)

build:
	go build -o bin/sutler ./cmd/sutler

dist:
	.ci/dist "$(VERSION)" $(PLATFORMS)

test:
	@$(WITH_ENGINE) go test -count=1 -parallel 4 -timeout 30m ./...

lab: build
	@LAB_DIR=$${LAB_DIR:-$${TMPDIR:-/tmp}/sutler-lab-$$(id -u)} .ci/lab .ci/lab-portal bin/sutler $(LISTEN)

test-lab:
	.ci/lab .ci/lab-tests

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
	@before=$$(cat views/*.templ views/*_templ.go views/*/*.templ views/*/*_templ.go | cksum) && $(MAKE) -s generate && \
	after=$$(cat views/*.templ views/*_templ.go views/*/*.templ views/*/*_templ.go | cksum) && \
	{ [ "$$before" = "$$after" ] || { echo "The generated views were out of date. Commit what 'make generate' has just written."; exit 1; }; }
	go mod tidy -diff
