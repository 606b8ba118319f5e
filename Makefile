GO ?= go
export CGO_ENABLED = 0

.PHONY: build jdk test lint generate check-generated clean

build:
	$(GO) build -trimpath -o bin/ ./cmd/...

jdk:
	@scripts/ensure-jdk.sh

test: jdk
	$(GO) test ./...

lint:
	$(GO) vet ./...
	golangci-lint run

generate:
	$(GO) generate ./...

check-generated:
	@GO='$(GO)' scripts/check-generated.sh

clean:
	rm -rf bin dist
