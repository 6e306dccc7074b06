PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-slow check manual refresh-manual schema vscode

demo: $(VENV)/.has-apidefgen
	$(BIN)/apidefgen generate
	@echo "The package is in build/python/tfops, and the site starts at build/site/index.html."

test: $(VENV)/.has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow"

test-slow: $(VENV)/.has-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m slow --ignore tests/vscode

check: $(VENV)/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

manual: $(VENV)/.has-apidefgen
	$(BIN)/mkdocs build -f site/mkdocs.yml --strict

refresh-manual: $(VENV)/.has-test
	$(BIN)/python -m scripts.manual

schema: $(VENV)/.has-apidefgen
	cd apidefgen/schema && protoc --descriptor_set_out=descriptors.binpb values.proto op_def.proto api_def.proto
	cd apidefgen/schema && protoc --descriptor_set_out=models.binpb graph.proto run.proto
	cd apidefgen/schema && protoc --descriptor_set_out=kernels.binpb kernel_def.proto runtimes.proto
	$(BIN)/python -m scripts.schema_fields

# Needs Node 22 or later.
vscode:
	mkdir -p build
	cp LICENSE editors/vscode/
	cd editors/vscode && npm install --no-audit --no-fund
	cd editors/vscode && npm run package -- --out ../../build/apidefgen.vsix

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# The demo needs no TensorFlow, so it does not wait for the tests' dependencies.
$(VENV)/.has-apidefgen: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.has-test $(VENV)/.has-dev: $(VENV)/.has-%: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
