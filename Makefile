# Everything uses Cargo's release profile, so that LightGBM is compiled once.
CARGO_FLAGS := --release --locked --workspace
BUILD := $(or $(CARGO_TARGET_DIR),target)/release

PREFIX ?= /usr/local

.NOTPARALLEL:
.PHONY: build deps lint test bench demo install uninstall packages clean help

build: ## spredict and libspredict.so, in target/release
	@scripts/install-deps build
	cargo build $(CARGO_FLAGS)

deps: ## install what the tests need
	@scripts/install-deps test

lint: deps ## rustfmt, clippy, C warnings, shellcheck, ruff and mypy
	scripts/lint

test: lint ## the linters and every test, on three Slurm releases; needs root or sudo
	cargo build $(CARGO_FLAGS) --lib --bins --tests
	cargo test $(CARGO_FLAGS) --no-fail-fast --config 'target."cfg(unix)".runner="$(CURDIR)/scripts/as-root"'

bench: deps ## the benchmarks; SPREDICT_TRACES may name a folder of real histories
	cargo bench --locked --workspace --config 'target."cfg(unix)".runner="$(CURDIR)/scripts/as-root"'

clean: ## remove what was built; downloads stay in ~/.cache/spredict
	cargo clean

help: ## this list
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 12
