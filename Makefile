PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
STUBS ?= proto
REFERENCE ?= docs/interfaces/api.md
OPENAPI ?= server/bcemo_server/transport/http/openapi.json
FUZZ_SECONDS ?= 60
# Stubs work with the protobuf and gRPC that wrote them, and with later ones. So the oldest that the
# client supports write them, in an environment of their own. Their wheels end at Python 3.12.
PROTOC := $(BIN)/uv tool run --quiet --python '>=3.11,<3.13' --from grpcio-tools==1.63.0 \
	python -m grpc_tools.protoc
DESCRIPTORS := $(BIN)/buf build --exclude-imports --as-file-descriptor-set -o -
# With a thread for each core in every process, BLAS makes some tests twenty times slower.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal
# The docs' commands and snippets, and the example clients that they describe.
MANUAL := tests/test_docs.py tests/e2e/test_languages.py
# Proxies, poolers, full disks and timeouts. These mostly wait, so more run at once than there are cores.
DEPLOYMENT := tests/deployment
# The page, in real browsers.
PAGE := tests/page
# The light client, installed afresh from the package index.
LIGHT := tests/test_light_client.py
# Where Wine keeps Windows' Python, which runs tests/windows.
WINE_FOLDER ?= .venv/wine

.PHONY: install demo test test-page test-manual test-deployment test-light test-windows lint stubs image fuzz crash-test load-test fairness peers speed benchmarks models simulators groups noise-study landscape-study

# uv compiles only the libraries. Where Python may not cache bytecode, each start would compile ours.
install: $(INSTALLED)
	@$(BIN)/python -m compileall -q proto formats server client/bcemo_client

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# --inexact keeps uv itself, which lives in the environment that it fills.
$(INSTALLED): pyproject.toml uv.lock | $(BIN)/uv
	$(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python
	touch $@

demo: install
	$(BIN)/bcemo run examples/crashworthiness.toml --seed 1 \
		--simulate mass=5,deceleration=3,intrusion=2

test: install
	$(PYTEST) $(addprefix --ignore ,$(MANUAL) $(DEPLOYMENT) $(PAGE) $(LIGHT))

test-page: install
	$(PYTEST) $(PAGE)

test-manual: install
	$(PYTEST) $(MANUAL)

test-deployment: install
	$(PYTEST) -n 4 $(DEPLOYMENT)

test-light: install
	$(PYTEST) $(LIGHT)

test-windows: install
	tests/windows/run $(WINE_FOLDER)

client/web/node_modules: client/web/package-lock.json
	cd client/web && npm ci --silent && touch node_modules

lint: install client/web/node_modules
	cd client/web && ../../$(BIN)/buf generate && npm run --silent check
	cd client/node && ../web/node_modules/.bin/biome ci
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/lint-imports
	$(BIN)/uv lock --check
	fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && \
		$(MAKE) -s stubs STUBS="$$fresh" REFERENCE="$$fresh/api.md" OPENAPI="$$fresh/json" && \
		diff -r -x '*.proto' -x '__*' "$$fresh/bcemo/v1" proto/bcemo/v1 && \
		diff "$$fresh/api.md" docs/interfaces/api.md && diff "$$fresh/json" $(OPENAPI)

stubs: install
	PATH="$(CURDIR)/$(BIN):$$PATH" $(PROTOC) -I proto \
		--python_out=$(STUBS) --grpc_python_out=$(STUBS) \
		--mypy_out=quiet:$(STUBS) --mypy_grpc_out=quiet:$(STUBS) proto/bcemo/v1/*.proto
	$(DESCRIPTORS) | $(BIN)/python proto/reference.py >$(REFERENCE)
	$(DESCRIPTORS) | $(BIN)/python proto/openapi.py >$(OPENAPI)

image: install
	deploy/check-image

fuzz: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python atheris
	$(BIN)/python -m tests.problems.fuzz_formula -seed=1 -max_len=512 -timeout=10 \
		-max_total_time=$(FUZZ_SECONDS) -verbosity=0 -print_final_stats=1

crash-test: install
	$(BIN)/python -m benchmarks.crashes
	$(BIN)/python -m benchmarks.groups.crashes

load-test: install
	$(BIN)/python -m benchmarks.load

fairness: install
	$(BIN)/python -m benchmarks.fairness

peers: install
	$(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python \
		--group benchmarks

speed: peers
	$(BIN)/python -m benchmarks.speed

benchmarks: speed
	$(BIN)/python -m benchmarks.generation_speed
	$(BIN)/python -m benchmarks.hypervolume
	$(BIN)/python -m benchmarks.landscape_speed
	$(BIN)/python -m benchmarks.evaluation_speed
	$(BIN)/python -m benchmarks.learning report
	$(BIN)/python -m benchmarks.shortlists --runs 18

models: install
	$(BIN)/python -m benchmarks.models regret --held-out
	$(BIN)/python -m benchmarks.models cec
	$(BIN)/python -m benchmarks.models tours
	$(BIN)/python -m benchmarks.models speed
	$(BIN)/python -m benchmarks.models plain

simulators: install
	$(BIN)/python -m benchmarks.simulators ours --held-out
	$(BIN)/python -m benchmarks.simulators report --held-out
	$(BIN)/python -m benchmarks.simulators crossover
	$(BIN)/python -m benchmarks.simulators ranges --held-out
	$(BIN)/python -m benchmarks.simulators workers --held-out

groups: install
	$(BIN)/python -m benchmarks.groups report
	$(BIN)/python -m benchmarks.groups guessers $(DATA)
	$(BIN)/python -m benchmarks.groups panels $(DATA)
	$(BIN)/python -m benchmarks.groups travellers $(DATA)/train-choices.csv
	$(BIN)/python -m benchmarks.groups travellers $(DATA)/train-choices.csv --last
	$(BIN)/python -m benchmarks.groups.growth
	$(BIN)/python -m benchmarks.groups.growth --kind search

noise-study: install
	$(BIN)/python -m benchmarks.papers.noise_study

landscape-study: install
	$(BIN)/python -m benchmarks.papers.landscape_study
