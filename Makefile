GO ?= go
export CGO_ENABLED = 0

.PHONY: build jdk test test-all lint generate check-generated clean

build:
	$(GO) build -trimpath -o bin/ ./cmd/...

jdk:
	@scripts/ensure-jdk.sh

test: jdk
	@scripts/ensure-tool.sh cc
	$(GO) test ./...

# Every case on every combination of an engine's factors, plain and under stress.
test-all: test
	$(GO) test -timeout 60m ./cmd/tosvm -run 'Cases|Stress' -all

lint:
	$(GO) vet ./...
	golangci-lint run

generate:
	$(GO) generate ./...

check-generated:
	@GO='$(GO)' scripts/check-generated.sh

clean:
	rm -rf bin dist
