# Needs Rust, a C compiler and Python 3.11 or later. Everything else is installed here.

PYTHON ?= python3
VENV ?= $(CURDIR)/.venv
UV := $(VENV)/bin/uv
OLDEST_HYPOTHESIS := $(shell sed -n 's/.*"hypothesis>=\([0-9.]*\)".*/\1/p' pyproject.toml)
FEATURES := cli,python,arbitrary

export VIRTUAL_ENV := $(VENV)
export PATH := $(VENV)/bin:$(PATH)
export PYO3_PYTHON := $(VENV)/bin/python
# Tests run on a lightly optimised build. Timings need PROFILE=release.
PROFILE ?= quick

.PHONY: test test-rust test-python test-backends test-install lint wheel speed coverage fuzz-target

test: test-rust test-python

$(VENV)/.ready: pyproject.toml
	test -x $(UV) || { $(PYTHON) -m venv $(VENV) && $(VENV)/bin/pip install --quiet uv; }
	$(UV) pip install --quiet --compile-bytecode --group test
	touch $@

test-rust: $(VENV)/.ready
	cargo test --no-fail-fast --profile $(PROFILE) --features $(FEATURES)
	cargo run --profile $(PROFILE) --features $(FEATURES) --example own_tensor
	cargo run --profile $(PROFILE) --features $(FEATURES) --example against_numpy
	cargo run --profile $(PROFILE) --features $(FEATURES) -- fuzz

wheel: $(VENV)/.ready
	rm -rf dist
	maturin build --profile $(PROFILE) --out dist
	$(UV) pip install --quiet --compile-bytecode --reinstall-package xpcheck dist/*.whl

test-python: wheel
	pytest
	$(UV) pip install --quiet --target $(VENV)/oldest hypothesis==$(OLDEST_HYPOTHESIS)
	PYTHONPATH=$(VENV)/oldest pytest tests/python/strategies

lint: $(VENV)/.ready
	cargo fmt --check
	rustfmt --check --edition 2024 fuzz/fuzz_targets/*.rs
	cargo clippy --all-targets --all-features -- -D warnings
	cargo clippy -- -D warnings
	ruff check
	ruff format --check
	mypy

# The heavy libraries. The test of the HTML page needs chromium on PATH.
test-backends: wheel
	$(UV) pip install --quiet --compile-bytecode --group backends
	pytest -m heavy
	$(call test-apart,tensorflow-cpu mlx mlx-cpu,tensorflow or mlx)
	$(call test-apart,mxnet==1.9.1 numpy==1.23.5,mxnet)
	cargo test --profile $(PROFILE) --features $(FEATURES),candle --test rust_backends

# Tests libraries whose requirements clash with the others', in an environment of their own.
test-apart = $(UV) run --no-project --isolated --compile-bytecode --python $(PYO3_PYTHON) \
	$(addprefix --with ,pytest $(1)) --with dist/*.whl \
	python -m pytest -m heavy tests/python/backends/test_libraries.py -k "$(2)"

test-install: $(VENV)/.ready
	scripts/test-install

speed: $(VENV)/.ready
	$(MAKE) wheel PROFILE=release
	RUSTFLAGS="--cfg hegel" cargo bench --features arbitrary --target-dir target/hegel
	cargo bench --features arbitrary --profile dev -- 3x3 100x100 40x40 30x30 rank " 9" arbitrary
	python benches/speed.py

coverage: $(VENV)/.ready
	scripts/coverage

# Needs a nightly toolchain and `cargo install cargo-fuzz`.
fuzz-target:
	cargo +nightly fuzz run arrays -- -max_total_time=30
