# Every target sets up what it needs first, so each works in a fresh clone.

PYTHON ?= python3
STUDIES ?=
SIMPLESCALAR ?=
QEMU ?=
PROGRAMS ?=
GEM5 ?= $(OPGAIN_GEM5)

BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python
PYTEST := $(BIN)/pytest --numprocesses auto --dist worksteal

PACKAGES := ca-certificates python3 python3-dev python3-venv build-essential \
	gcc-arm-none-eabi libnewlib-arm-none-eabi gcc-riscv64-unknown-elf binutils-source@2.40 xz-utils
# The assembler with which the simulator turns hot code into x86-64. Without it, it interprets.
PACKAGES += $(if $(filter x86_64,$(shell uname -m)),libxbyak-dev)
# 980 MB, and only your own C programs on RISC-V need it.
RISCV_LIBRARY := picolibc-riscv64-unknown-elf
TEST_PACKAGES := git openssl chromium qemu-user iverilog libstdc++-arm-none-eabi-newlib \
	valgrind texlive-latex-recommended $(RISCV_LIBRARY)
VERILOG_PACKAGES := verilator opensta

SIMULATOR_SOURCES := CMakeLists.txt $(shell find simulator include -type f)

.PHONY: setup reproduce test bench lint test-sanitized test-package reference lock clean \
	manual packages test-packages synthesis-tools riscv-library
.PHONY: synthesis-reference energy-reference
.DELETE_ON_ERROR:
# apt-get cannot run twice at once, and each step already uses every core.
.NOTPARALLEL:

setup: .venv/opgain.stamp
	@$(BIN)/python -m compileall -q opgain analysis
	@$(BIN)/opgain toolchain build || \
		echo "Going on with assembler macros, which give the same programs."

reproduce: setup
	$(BIN)/opgain reproduce $(STUDIES)

# Verilator, Yosys, OpenSTA, nextpnr, the cell library, Ibex and Z3. `make reproduce` needs none of them.
synthesis-tools: .venv/opgain.stamp .venv/yosys.stamp
	@.ci/install-packages $(VERILOG_PACKAGES)
	@$(BIN)/opgain toolchain cells

riscv-library:
	@.ci/install-packages $(RISCV_LIBRARY)

test: test-packages setup synthesis-tools
	$(PYTEST)

bench: setup riscv-library synthesis-tools
	$(BIN)/python bench/simulator_speed.py \
		$(if $(SIMPLESCALAR),--simplescalar "$(SIMPLESCALAR)") $(if $(GEM5),--gem5 "$(GEM5)") \
		$(if $(QEMU),--qemu "$(QEMU)") $(if $(PROGRAMS),--programs $(PROGRAMS))
	$(BIN)/python bench/ibex_speed.py
	$(BIN)/python bench/gate_speed.py
	$(BIN)/python bench/runner.py
	$(BIN)/python bench/edit_to_result.py
	$(BIN)/python bench/studies.py

lint: test-packages synthesis-tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/python .ci/lint_native.py
	$(BIN)/python .ci/lint_verilog.py

# Python itself is not built with the sanitizers, so their runtime is loaded ahead of it.
test-sanitized: test-packages .venv/opgain.stamp
	PATH="$(CURDIR)/$(BIN):$$PATH" $(INSTALL) \
		--no-deps --no-build-isolation --reinstall --target build/sanitized/site \
		-C build-dir=build/sanitized/cmake -C cmake.define.OPGAIN_SANITIZE=ON \
		-C install.strip=false .
	OPGAIN_SIMULATOR_MODULE="$$(echo "$(CURDIR)"/build/sanitized/site/opgain/_simulator*.so)" \
	LD_PRELOAD="$$(c++ -print-file-name=libasan.so) $$(c++ -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
		$(PYTEST) --capture=sys tests/simulator

test-package: .venv/opgain.stamp
	.ci/check-package wheel

reference: setup
	$(BIN)/python -m opgain.studies.reference
	$(MAKE) manual

manual: setup
	PYTHONPATH=tests $(BIN)/python -m support.manual_tables

synthesis-reference: setup synthesis-tools
	$(BIN)/python -m opgain.studies.recorded_synthesis
	$(BIN)/python -m opgain.studies.recorded_fpga

energy-reference: setup synthesis-tools
	$(BIN)/python -m opgain.studies.recorded_energy

lock: .venv/requirements.stamp
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras \
		--group build --group test --group lint --universal --python-version 3.11 \
		--generate-hashes --no-annotate --custom-compile-command "make lock" -o requirements.lock

clean:
	rm -rf .venv build dist

packages:
	@.ci/install-packages $(PACKAGES)

test-packages:
	@.ci/install-packages $(PACKAGES) $(TEST_PACKAGES)

$(BIN)/uv: | packages
	$(PYTHON) -m venv .venv
	awk '/^[a-z]/ { wanted = /^uv==/ } wanted' requirements.lock > .venv/uv.lock
	$(BIN)/pip install --quiet --disable-pip-version-check --require-hashes -r .venv/uv.lock

.venv/requirements.stamp: requirements.lock | $(BIN)/uv
	awk '/^[a-z]/ { wanted = !/^(pyosys|pythondata-cpu-ibex|wasmtime|yowasp-.*|z3-solver)==/ } wanted' requirements.lock > .venv/base.lock
	$(INSTALL) --require-hashes -r .venv/base.lock
	@touch $@

.venv/yosys.stamp: .venv/requirements.stamp
	$(INSTALL) --require-hashes -r requirements.lock
	@touch $@

# Without isolation, the build uses the locked versions of its tools.
.venv/opgain.stamp: .venv/requirements.stamp pyproject.toml $(SIMULATOR_SOURCES)
	@echo "Building the simulator."
	PATH="$(CURDIR)/$(BIN):$$PATH" $(INSTALL) --no-deps --no-build-isolation --reinstall --editable .
	@touch $@
