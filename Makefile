# Everything uses Cargo's release profile, so that LightGBM is compiled once.
CARGO_FLAGS := --release --locked --workspace
BUILD := $(or $(CARGO_TARGET_DIR),target)/release
BUILT := $(BUILD)/spredict $(BUILD)/libspredict.so
AS_ROOT := --config 'target."cfg(unix)".runner=["$(CURDIR)/scripts/as-root"]'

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
	cargo test $(CARGO_FLAGS) --no-fail-fast $(AS_ROOT)

bench: ## the benchmarks; SPREDICT_TRACES may name a folder of real histories
	@scripts/install-deps bench
	cargo bench --locked --workspace $(AS_ROOT)

demo: ## a throw-away cluster that shows the plugin at work; HISTORY=FILE uses real history
	@scripts/install-deps demo
	cargo build $(CARGO_FLAGS) --lib --bins --example demo
	@scripts/as-root $(BUILD)/examples/demo $(if $(HISTORY),"$$HISTORY")

# Under sudo, build first: root has no Rust, and would leave files that you cannot replace.
install: $(if $(SUDO_USER),,build) ## under PREFIX (/usr/local) and DESTDIR; also reads LIBDIR and SYSCONFDIR
	packaging/install $(BUILT)

uninstall: ## undo make install, leaving a controller that starts
	packaging/install --remove

packages: ## .deb and .rpm for EL8's glibc and newer, in target/packages; needs micromamba
	@scripts/install-deps packages
	packaging/build-portable

clean: ## remove what was built; downloads stay in ~/.cache/spredict
	cargo clean

help: ## this list
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 12
