PYTHON ?= python3
BIN := .venv/bin
PYTHON_READY := .venv/installed
NODE_READY := web/node_modules/.package-lock.json
EDITOR_BUILT := server/graphwright/static/index.html
EDITOR_SOURCE := $(shell find web -name node_modules -prune -o -name tests -prune -o -type f -print)
SANDBOX_BUILT := .venv/sandbox-built
SANDBOX_SOURCE := $(wildcard server/graphwright/interpreter/*.py server/graphwright/interpreter/guest/*.*)
OPENAPI := $(BIN)/python -c 'import json, graphwright.app as a; print(json.dumps(a.describe_api().api_doc))'
API_TYPES := $(OPENAPI) | (cd web && npx --no -- openapi-typescript --default-non-nullable=false)

.PHONY: install run dev test test-web chaos stress bench lint lint-web lint-python format generate test-real-model

install: $(SANDBOX_BUILT) $(EDITOR_BUILT)

run: install
	$(BIN)/graphwright serve

# The server, and the editor with hot reloading in front of it.
dev: install
	$(BIN)/python -m tests.support.dev

# Python and the browser app are set up and checked side by side. The tests start many processes, and
# compiling first spares each of them that. They often wait, so three at once keep two cores busy.
test:
	$(MAKE) --jobs 2 --output-sync install lint test-web
	$(BIN)/python -m compileall -q server node_library
	$(BIN)/pytest -n 3 --dist loadfile

test-web: $(NODE_READY)
	cd web && npm test

# Kills and freezes processes under 500 runs; see docs/deploying.md.
chaos: $(SANDBOX_BUILT)
	$(BIN)/pytest tests/worker/test_chaos.py tests/worker/test_full_disk.py -m 'chaos or not chaos' -s

# Heavy workflows and clients, on a server that is held to 1 GB. `make stress ONLY=streams` picks some.
stress: $(SANDBOX_BUILT)
	$(BIN)/pytest tests/stress -m stress -k '$(ONLY)' -s -v

# Prints the figures of docs/performance.md. `make bench ONLY="steps disk"` picks some.
bench: install
	$(BIN)/python -m compileall -q server node_library
	$(BIN)/python -m tests.benchmarks $(ONLY)

lint: lint-web lint-python
	$(API_TYPES) | diff -q - web/src/api/schema.d.ts || (echo "Run make generate." && false)

lint-web: $(NODE_READY)
	cd web && npm run lint

lint-python: $(PYTHON_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(PYTHON_READY) $(NODE_READY)
	$(BIN)/ruff check --fix --select I .
	$(BIN)/ruff format .
	cd web && npm run format

# What is derived from the code: the editor's API types and message catalogue, and the node reference.
generate: $(PYTHON_READY) $(NODE_READY)
	$(API_TYPES) > web/src/api/schema.d.ts
	$(BIN)/python -m graphwright.reference > docs/nodes.md
	cd web && npm run messages

# Plays the article story against a real model; see docs/development.md.
test-real-model: install .cache/llama .cache/smol.gguf
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[local]'
	$(BIN)/pytest -m real_model --timeout 1800

.cache/llama:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge 'llama.cpp=*=cpu*'

.cache/smol.gguf:
	$(PYTHON) -m venv .cache/convert
	.cache/convert/bin/pip install --quiet gguf huggingface_hub ml_dtypes safetensors
	.cache/convert/bin/python tests/real_model/make_gguf.py $@.part
	mv $@.part $@

$(PYTHON_READY): pyproject.toml requirements.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt --editable '.[dev]'
	touch $@

$(SANDBOX_BUILT): $(PYTHON_READY) $(SANDBOX_SOURCE)
	$(BIN)/python -m graphwright.interpreter.build
	touch $@

$(NODE_READY): web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@

$(EDITOR_BUILT): $(NODE_READY) $(EDITOR_SOURCE)
	cd web && npm run build
