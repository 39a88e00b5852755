# Shortcuts over CMake. `make` only builds; demo, test, lint and bench first install what they need.

BUILD ?= build
JOBS ?= $(shell nproc)
FACESR_YUNET ?= $(abspath $(wildcard ../shared/models))
export FACESR_YUNET

VENV := $(abspath $(BUILD))/venv
PYTHON := $(VENV)/bin/python
CONFIGURE = cmake -S . -B $(BUILD) -DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	$(if $(FACESR_YUNET),-DFACESR_YUNET=$(FACESR_YUNET))
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
SOURCES = $(shell find include src cli python tests bench examples models -name '*.[ch]pp')
export FACESR_BUILD := $(abspath $(BUILD))
export PYTHONPATH := $(abspath $(BUILD))/python

.PHONY: all demo development test sanitize lint format check-packages bench deb wheel clean
.NOTPARALLEL:

all:
	$(CONFIGURE)
	$(COMPILE)

demo:
	scripts/install-packages.sh build video demo
	$(MAKE) all
	scripts/demo.sh $(BUILD)

# Every part, with the tests, the benchmarks and the Python module.
development:
	scripts/install-packages.sh build video trainer demo test
	test -x $(VENV)/bin/pip || python3 -m venv $(VENV)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r tests/requirements.txt
	$(CONFIGURE) -DFACESR_TESTS=ON -DFACESR_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON) \
		-Dpybind11_DIR="$$($(PYTHON) -m pybind11 --cmakedir)"
	$(COMPILE)

test: development
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)
	$(PYTHON) -m pytest --numprocesses $(JOBS)

sanitize:
	scripts/install-packages.sh build test sanitize
	cmake --preset sanitize
	cmake --build --preset sanitize --parallel $(JOBS) --target unit_tests
	ctest --preset sanitize --parallel $(JOBS) --tests-regex unit

lint: development
	scripts/install-packages.sh lint
	clang-format-22 --dry-run --Werror $(SOURCES)
	NODE_PATH=/usr/share/nodejs eslint --format unix src/web
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	PYTHONPATH= $(VENV)/bin/mypy
	$(PYTHON) scripts/tidy.py $(BUILD)

format:
	clang-format-22 -i $(SOURCES)
	$(VENV)/bin/ruff format

check-packages: development
	scripts/check-packages.sh $(BUILD)

bench: development
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r bench/requirements.txt
	$(PYTHON) bench/run.py $(ARGS)

deb: all
	cd $(BUILD) && cpack

wheel:
	scripts/install-packages.sh library
	scripts/wheel.sh . dist

clean:
	rm -rf $(BUILD)
