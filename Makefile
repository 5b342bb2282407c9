# Each target sets up what it needs in .venv. `make help` lists them.

PYTHON ?= python3
# A folder of public footage and event sets, for the benchmarks and for the tests that need real data.
DATA ?= $(EDGETRACK_TEST_DATA)
export EDGETRACK_TEST_DATA := $(DATA)

BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# The kernels have a rule of their own below, so the install leaves them out.
INSTALL := HATCH_BUILD_NO_HOOKS=true "$(BIN)/pip" install --quiet
# These ask for another build of OpenCV, which would overwrite ours.
WITHOUT_DEPS_dev := "trackeval==1.3.*"
WITHOUT_DEPS_bench := trackers
KERNEL_SOURCE := $(wildcard kernels/*.py kernels/*/*.py)
KERNELS := $(patsubst kernels/%/exports.py,edge/compiled/.%.built,$(wildcard kernels/*/exports.py))
READY := .venv/.build $(KERNELS)
DEV := .venv/.dev $(KERNELS)

.DELETE_ON_ERROR:
.PHONY: $(shell sed -n 's/^\([a-z-]*\):.*/\1/p' Makefile)

all: $(READY) ## install into .venv and compile the kernels

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-15s %s\n", $$1, $$2}'

demo: $(READY) ## track and warn on a generated scene
	edgetrack run demo --realtime --view

test: lint $(DEV) ## lint, then run the tests on all cores
	pytest --numprocesses auto --dist worksteal

lint: .venv/.dev ## check style and types
	ruff check .
	ruff format --check .
	mypy

wheels: build/wheel-x86_64 build/wheel-aarch64 ## build both wheels into dist/ (needs the other one's binutils)

test-installs: $(DEV) build/wheel-$(shell uname -m) ## install from a wheel, from git, on the oldest stack, as a service
	pytest --numprocesses auto $(addprefix tests/installs/test_,package.py installer.py vot.py)

test-arm: $(DEV) build/wheel-aarch64 build/bookworm/.built ## run the aarch64 wheel as an A53 and an A76 (needs qemu-user)
	pytest --numprocesses auto tests/installs/test_arm.py

test-picamera: $(DEV) build/wheel-aarch64 build/trixie/.built ## run the real picamera2 on libcamera's virtual camera
	pytest tests/installs/test_picamera2.py

demo-model: $(DEV) ## train the demo's event model again
	python benchmarks/demo_model.py

fit-evidence: $(DEV) ## fit the weights of the default tracker's evidence to the footage in DATA
	python benchmarks/evidence.py "$(DATA)"

bench-tracking: $(DEV) ## measure the trackers on the footage in DATA
	python benchmarks/tracking.py "$(DATA)"

bench-scenes: $(DEV) .venv/.bench ## compare whole scenes in DATA with ByteTrack and OC-SORT, and time waiting and crowds
	python -m benchmarks.scenes "$(DATA)"
	python -m benchmarks.acquisition "$(DATA)/models/yolox_nano.onnx"

bench-events: $(DEV) .venv/.bench ## compare MMED with its rivals on the event sets in DATA
	python benchmarks/events.py "$(DATA)"

bench-falls: $(DEV) ## run detector, tracker and MMED on the falls in DATA
	python benchmarks/falls.py "$(DATA)"

bench-runtime: $(DEV) ## time a frame from the source to a client and the log
	python benchmarks/runtime.py

bench-boards: $(READY) build/wheel-aarch64 build/bookworm/.built ## estimate each Pi's frame time (needs llvm-19)
	python benchmarks/boards.py

bench-replay: $(DEV) ## time replay on a day of log
	python benchmarks/replay.py

bench-report: $(DEV) ## time report on a day of log
	python benchmarks/replay.py --report

bench-page: $(DEV) ## time what the page and clips add to a frame, and looking back through a day
	python -m benchmarks.page
	python -m benchmarks.page --history

demo-picture: $(DEV) ## make the README's moving picture again (needs chromium and its driver)
	python -m docs.make_demo_picture

soak: $(DEV) ## run a day of frames through the real process
	python tests/runtime/soak.py

valgrind: $(DEV) ## run the kernels under valgrind on random frames and boxes
	VALGRIND_ROUNDS=40 pytest tests/tracker/test_valgrind.py

power-cuts: $(DEV) ## kill the real process at 200 random moments
	python tests/runtime/power_cuts.py

fuzz-runtime: $(DEV) .venv/.fuzz ## fuzz the readers of logs and commands
	python tests/runtime/fuzz.py

fuzz-events: $(DEV) .venv/.fuzz ## fuzz the readers of models and labels
	python tests/events/fuzz.py

clean: ## remove all that was built
	rm -rf .venv build dist edge/compiled

.venv/.build: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "edgetrack needs Python 3.11 or newer: make PYTHON=...")'
	@$(PYTHON) kernels/host.py
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --editable ".[build]"
	@touch $@

.venv/.dev .venv/.bench .venv/.fuzz: .venv/.%: .venv/.build
	$(INSTALL) --editable ".[$*]"
	$(if $(WITHOUT_DEPS_$*),$(INSTALL) --no-deps $(WITHOUT_DEPS_$*))
	@touch $@

edge/compiled/.%.built: $(KERNEL_SOURCE) | .venv/.build
	python -m kernels.build $*
	@touch $@

PACKAGED := $(shell find edge tools -type f -not -path '*/__pycache__/*' -not -path 'edge/compiled/*')
build/wheel-%: pyproject.toml README.md $(PACKAGED) $(KERNEL_SOURCE) | .venv/.build
	rm -f dist/edgetrack-*_$*.whl
	EDGETRACK_ARCH=$* hatchling build --target wheel
	@mkdir -p build && touch $@

# A real RTSP server, Firefox's WebDriver, and the MCAP reader that Foxglove uses. Their tests are skipped without them.
VERSION_mediamtx := 1.17
VERSION_geckodriver := 0.37
build/mediamtx/.built build/geckodriver/.built: build/%/.built:
	micromamba create --quiet --yes --prefix $(CURDIR)/$(@D) --override-channels --channel conda-forge "$*=$(VERSION_$*)"
	@touch $@

build/mcap/.built:
	npm install --silent --no-audit --no-fund --prefix $(@D) @mcap/core@2 fzstd@0.1
	@touch $@

build/%/.built: tests/installs/arm-root.sh pyproject.toml | .venv/.build
	sh tests/installs/arm-root.sh $* $(@D)
	@touch $@
