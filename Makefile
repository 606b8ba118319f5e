GO ?= go
export CGO_ENABLED = 0
# Every target builds with the same flags, so that a package is compiled once.
export GOFLAGS += -trimpath

.PHONY: build jdk run study placement passes pass-samples programs papers supers calibrate test test-all test-race test-apps test-examples test-examples-stress test-pages test-releases test-arm64 test-install dist lint generate check-generated clean

# Results name the commit that was stamped in, so GOFLAGS must not turn that off.
build:
	$(GO) build -trimpath -buildvcs=auto -o bin/ ./cmd/...

jdk:
	@scripts/ensure-jdk.sh

# How long an experiment takes: BUDGET, or else its own default.
budget = --budget $(or $(BUDGET),$(1))

# Each engine with its default keys, beside HotSpot's interpreter and its best compiler.
run: build jdk
	@rm -rf bin/demo
	bin/tosvm -version
	bin/toslab bench --out bin/demo $(call budget,30s) \
		$$(bin/toslab engines | sed 's/,.*//; s/^/--engine=/' | uniq) --peer xint --peer c2 NBody Trees Warehouse >/dev/null
	@bin/toslab report --format brief bin/demo 2>/dev/null

# The tables of BENCHMARKS.md and the plot of the README. BENCH adds options and targets.
REVISION = $(shell git describe --always --dirty 2>/dev/null)
STUDY ?= toslab-results/study-$(REVISION)
study: build jdk
	bin/toslab bench --out $(STUDY) $(call budget,10m) --rounds 30 --peer xint --peer c1 --peer c2 $(BENCH) >/dev/null
	bin/toslab report --against xint $(STUDY)
	cp $(STUDY)/speeds.svg docs/speeds.svg

# The interpreters again, from executables that differ only in the order of their functions.
PLACEMENT ?= toslab-results/placement-$(REVISION)
SEEDS ?= 1 2 3 4 5 6
PLACED ?= $$(bin/placement/toslab engines --interpreters)
placement: jdk
	@set -e; for seed in $(SEEDS); do \
		$(GO) build -trimpath -buildvcs=auto -ldflags=-randlayout=$$seed -o bin/placement/toslab ./cmd/toslab; \
		bin/placement/toslab bench --out $(PLACEMENT)/seed-$$seed --rounds 1 --warmup 100ms --time 40ms --count-time 0 \
			$$(printf -- '--engine=%s ' $(PLACED)) $(BENCH) >/dev/null; \
	done
	bin/placement/toslab report --out $(PLACEMENT) $(SEEDS:%=$(PLACEMENT)/seed-%)

# opt without each of its passes in turn.
PASSES ?= inline speculate fold intrinsics gvn checks loads jumps escape late partial boxes coarsen licm promote peel \
	unswitch strips ranges fullunroll vectorize unroll selects offsets divmod
passes: build jdk
	bin/toslab bench --out toslab-results/passes-$(REVISION) $(call budget,5m) --rounds 30 \
		--engine opt $(PASSES:%=--engine opt,%=off) $(BENCH)

# Each of the passes that the workloads hardly need, on a method that it was made for.
SAMPLED ?= $$(sed -n 's/.*public static long \(.*\)().*/\1/p' testdata/passes/Samples.java)
pass-samples: build jdk
	@set -e; for pass in $(SAMPLED); do \
		bin/toslab bench --out toslab-results/samples-$(REVISION)/$$pass $(call budget,12s) --count-time 0 \
			--engine opt --engine opt,$$pass=off testdata/passes/Samples.java#$$pass | grep '→'; \
	done

# Whole runs of real programs, with start-up and compile time, beside HotSpot's default.
PROGRAMS ?= toslab-results/programs-$(REVISION)
JARS = /usr/share/java
RACE = bin/toslab bench --out $(PROGRAMS) $(call budget,40s) --rounds 50 --count-time 0 \
	--engine opt --engine threaded --peer c2 >/dev/null
programs: build jdk
	@scripts/ensure-apps.sh
	bin/tosvm com.sun.tools.javac.Main -d bin/hello examples/Hello.java
	$(RACE) -cp bin/hello Hello
	$(RACE) -cp bin/hello com.sun.tools.javac.Main -proc:none -d bin/javac testdata/apps/javac/src/*/*.java
	$(RACE) -cp $(JARS)/js.jar org.mozilla.javascript.tools.shell.Main -version 200 testdata/apps/rhino/script.js
	$(RACE) -cp $(JARS)/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem: -script testdata/apps/h2/load.sql
	$(RACE) -cp $(JARS)/clojure.jar:$(JARS)/spec.alpha.jar:$(JARS)/core.specs.alpha.jar clojure.main testdata/apps/clojure/script.clj
	bin/toslab report --against c2 $(PROGRAMS)

# Five papers' experiments, in the toslab that has the example register interpreter. BENCH replaces the targets.
PAPERS ?= toslab-results/papers-$(REVISION)
PAPERS_TARGETS = $$(cut -d' ' -f1 bench/workloads/checksums.txt) \
	-cp $(JARS)/js.jar --setup prepare testdata/papers/Rhino.java\#run
papers: jdk
	@test -e $(JARS)/js.jar || scripts/ensure-apps.sh
	$(GO) build -C examples/registers -trimpath -buildvcs=auto -o '$(CURDIR)/bin/toslab-registers' .
	bin/toslab-registers papers --out $(PAPERS) $(call budget,20m) $(or $(BENCH),$(PAPERS_TARGETS))

# The lists of superinstructions of the interpreters in machine code. The next build takes them in.
supers: supers-folded supers-pushed
supers-%: build jdk
	@scripts/ensure-apps.sh
	@mkdir -p bin/mined
	bin/toslab mine --operands $* --out jit/supers/$*.txt </dev/null \
		$$(cut -d' ' -f1 bench/workloads/checksums.txt) \
		--and -cp bin/mined com.sun.tools.javac.Main -proc:none -d bin/mined testdata/apps/javac/src/*/*.java \
		--and -cp $(JARS)/js.jar org.mozilla.javascript.tools.shell.Main -version 200 testdata/apps/rhino/script.js \
		--and -cp $(JARS)/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem: -script testdata/apps/h2/load.sql \
		--and -cp $(JARS)/clojure.jar:$(JARS)/spec.alpha.jar:$(JARS)/core.specs.alpha.jar clojure.main testdata/apps/clojure/script.clj

# How often this machine finds a planted difference of so many percent.
RUNS ?= 10
PLANTS ?= 0 1 2 5
JVM ?= bin/tosvm
calibrate: build jdk
	@scripts/calibrate.sh $(RUNS) $(or $(BUDGET),10s) '$(JVM)' $(PLANTS)

# Vetting is left to make lint. The limit is for a hang, and leaves room for a busy machine.
TEST = -vet=off -timeout 2h

test: jdk
	@scripts/ensure-tool.sh cc
	$(GO) test $(TEST) ./...
	$(GO) test -C examples/strategy $(TEST) -run 'Cases/ints/(core|stack|jit)' .
	$(GO) test -C examples/registers $(TEST) -run 'Cases/registers/(core|stack)|Loop|Count|Frames' .

# The exhaustive runs, too long for CI: every case on every combination of factors, and under more stress.
test-all: test
	$(GO) test $(TEST) ./cmd/tosvm -run 'Cases|Stress' -all
	$(GO) test $(TEST) ./engine -run ManyVMs -vms 200
	$(GO) test -C examples/strategy $(TEST) .
	$(GO) test -C examples/registers $(TEST) .

# Go's race detector on the concurrent packages, and on Java's threads under the engine that has every tier.
test-race: export CGO_ENABLED = 1
test-race: jdk
	@scripts/ensure-tool.sh cc
	$(GO) test $(TEST) -race $$($(GO) list ./internal/runtime/... ./internal/memory/... | grep -v /strictmath)
	$(GO) test $(TEST) -race ./engine ./cmd/tosvm -run '(ManyGoroutines|Cancel|Share)$$/^opt$$|TestCases/^opt$$/threads' \
		-skip '//threads/(exhaustion|virtual-crowd)'

# Real applications from Debian's packages, against HotSpot.
test-apps: jdk test-examples
	@scripts/ensure-apps.sh
	$(GO) test $(TEST) ./cmd/tosvm -run Apps -apps

# The modules that use Debian's libraries from Go.
EXAMPLES = jdbc lucene xslt
test-examples: jdk
	@scripts/ensure-apps.sh
	set -e; for example in $(EXAMPLES); do $(GO) test -C examples/$$example $(TEST) .; done

# Those under the race detector and collector stress, ten million dropped objects, and tosvm-bind on whole jars.
test-examples-stress: jdk
	@scripts/ensure-apps.sh
	@scripts/ensure-tool.sh cc
	set -e; for example in $(EXAMPLES); do \
		CGO_ENABLED=1 $(GO) test -C examples/$$example $(TEST) -race .; \
		$(GO) test -C examples/$$example $(TEST) . -options=--gc-stress=1000; \
	done
	$(GO) test $(TEST) ./engine -run 'DroppedObjects$$' -dropped 10000000
	$(GO) test $(TEST) ./cmd/tosvm-bind -run Jars \
		-jars $(JARS)/h2.jar:$(JARS)/xalan2.jar:$$(echo $(JARS)/lucene-core-8*.jar)

# The report and the stepper in Chromium, which is installed if need be.
test-pages: build jdk
	@scripts/ensure-tool.sh chromium
	$(GO) test -C bench/browser $(TEST) -count=1 .

# The Java cases on the class library of each of these JDKs, which are installed if need be.
# With CASES=-brief the engines take turns.
RELEASES ?= 17 25
test-releases:
	@scripts/ensure-tool.sh cc
	@set -e; for release in $(RELEASES); do \
		JAVA_HOME=$$(scripts/jdk-home.sh $$release); export JAVA_HOME; echo "JDK $$release in $$JAVA_HOME"; \
		$(GO) test $(TEST) ./cmd/tosvm -run 'TestCases|TestStress' $(CASES); \
	done

# The core cases, on an emulated arm64 with this machine's class library.
test-arm64: jdk
	@scripts/ensure-tool.sh qemu-aarch64
	GOOS=linux GOARCH=arm64 $(GO) build ./...
	GOOS=linux GOARCH=arm64 $(GO) build -o bin/arm64/ ./cmd/tosvm
	$(GO) test $(TEST) -count=1 ./cmd/tosvm -run 'TestCases/^threaded$$/core' -tosvm 'qemu-aarch64 $(CURDIR)/bin/arm64/tosvm'

test-install: jdk
	@GO='$(GO)' scripts/check-install.sh

VERSION ?= $(or $(shell git describe --tags --always --dirty 2>/dev/null),unknown)
dist:
	@GO='$(GO)' scripts/dist.sh '$(VERSION)'

lint:
	@GO='$(GO)' scripts/ensure-lint.sh
	$(GO) vet ./...
	$(GO) vet -C bench/browser .
	$(GO) vet -C examples/registers .
	bin/tools/golangci-lint run
	cd bench/browser && ../../bin/tools/golangci-lint run

generate:
	$(GO) generate ./...

check-generated:
	@GO='$(GO)' scripts/check-generated.sh

clean:
	rm -rf bin dist
