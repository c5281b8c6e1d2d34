# Everything is built under build/, which has the layout of an installed tree: bin, lib, libexec and include.

PREFIX ?= $(HOME)/.local
BUILD ?= build
CFLAGS ?= -O2 -g
NVCC ?= $(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
CUDA_HOME ?= $(abspath $(dir $(realpath $(NVCC)))..)
MPICC ?= $(shell command -v mpicc)
PYTEST ?= $(or $(shell command -v pytest || command -v pytest-3),python3 -m pytest)
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
VERSION := $(shell sed -n 's/.*GPUTUNE_VERSION "\(.*\)"/\1/p' runtime/include/gputune/abi.h)
PACKAGE = gputune-$(VERSION)-linux-$(shell uname -m)

COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -fPIC -fvisibility=hidden -Iruntime/include
PREPROCESSOR_FLAGS = $(COMMON_FLAGS) -Ipreprocessor -isystem $(BUILD)/grammar
RUNTIME_FLAGS = $(COMMON_FLAGS) -Iruntime -isystem $(CUDA_HOME)/include -isystem $(CUDA_HOME)/extras/CUPTI/include \
	-Iruntime/gpu/shim -DCUDA_HOME='"$(CUDA_HOME)"' -DBUILD_FOLDER='"$(BUILD)"'
LIBRARIES = -Wl,--as-needed -lsqlite3 -ljansson -lxxhash -lz -lm -ldl -lpthread
LINK = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES)

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
PARSERS = $(patsubst grammar/%.y,$(BUILD)/grammar/%.tab,$(wildcard grammar/*.y))
HEADERS = $(patsubst runtime/%,$(BUILD)/%,$(shell find runtime/include -type f))
PRODUCT = bin/gtpp bin/gputune lib/libgputune.so libexec/gputune-worker libexec/gputune-builder libexec/gputune-reader \
	$(if $(MPICC),lib/libgputune-mpi.so) $(HEADERS:$(BUILD)/%=%)
SAMPLES = $(patsubst %.cu,$(BUILD)/%,$(wildcard samples/*.cu $(if $(MPICC),samples/mpi/*.cu)))

all: $(addprefix $(BUILD)/,$(PRODUCT))

# `setup` installs what is missing; a plain build only names it.
setup:
	@NVCC="$(NVCC)" CC="$(CC)" sh .ci/needs install build test extra
needs:
	@NVCC="$(NVCC)" CC="$(CC)" sh .ci/needs check build
$(BUILD)/has-needs:
	@$(MAKE) -s needs && mkdir -p $(@D) && touch $@

$(BUILD)/bin/gtpp: $(BUILD)/preprocessor/driver/main.o $(BUILD)/translator.a
	$(LINK)
$(BUILD)/libexec/gputune-reader: $(call objects,preprocessor/reader/*.c) $(BUILD)/translator.a
	$(LINK)
$(BUILD)/bin/gputune: $(call objects,runtime/cli/*.c runtime/cli/*/*.c) $(BUILD)/runtime.a
	$(LINK)
$(BUILD)/libexec/gputune-worker: $(call objects,runtime/worker/*.c) $(BUILD)/runtime.a
	$(LINK)
$(BUILD)/libexec/gputune-builder: $(call objects,runtime/builder/*.c) $(BUILD)/runtime.a
	$(LINK)
$(BUILD)/libexec/gputune-trainer: $(call objects,runtime/trainer/*.c) $(BUILD)/runtime.a
	$(LINK)
$(BUILD)/lib/libgputune.so: $(call objects,runtime/library/*.c) $(BUILD)/runtime.a
	$(LINK) -shared -Wl,-soname,libgputune.so,-z,nodelete,-z,defs
$(BUILD)/lib/libgputune-mpi.so: runtime/mpi/network.c runtime/team/network.h
	@mkdir -p $(@D)
	$(MPICC) $(COMMON_FLAGS) -Iruntime $(CFLAGS) $(LDFLAGS) -shared -o $@ $< -lpthread

$(BUILD)/translator.a: $(filter-out %/main.o $(BUILD)/preprocessor/reader/%,$(call objects,preprocessor/*/*.c)) \
	$(PARSERS:=.o) $(BUILD)/grammar/scanner.o
$(BUILD)/runtime.a: $(call objects,$(patsubst %,runtime/%/*.c,core search predict system cache store log compile gpu bench capture saved runners tuner team))
$(BUILD)/%.a:
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/include/%: runtime/include/%
	@mkdir -p $(@D)
	cp $< $@
$(BUILD)/grammar/%.tab.c $(BUILD)/grammar/%.tab.h &: grammar/%.y | $(BUILD)/has-needs
	@mkdir -p $(@D)
	bison -Wall -Werror --defines -o $(BUILD)/grammar/$*.tab.c $<
$(BUILD)/grammar/scanner.c: grammar/scanner.l | $(BUILD)/has-needs
	@mkdir -p $(@D)
	flex -o $@ $<
$(BUILD)/grammar/%.o: $(BUILD)/grammar/%.c
	$(CC) $(PREPROCESSOR_FLAGS) -Wno-unused-parameter $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/preprocessor/%.o: preprocessor/%.c $(PARSERS:=.h)
	@mkdir -p $(@D)
	$(CC) $(PREPROCESSOR_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/runtime/%.o: runtime/%.c | $(BUILD)/has-needs
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/runtime/cli/report_page.o: $(wildcard runtime/report/*)
$(BUILD)/runtime/bench/gpu.o: $(BUILD)/runtime/bench/kernels.fatbin
$(BUILD)/runtime/bench/kernels.fatbin: runtime/bench/kernels.cu runtime/bench/summary.h | $(BUILD)/has-needs
	@mkdir -p $(@D)
	$(NVCC) -fatbin -arch=all-major -Wno-deprecated-gpu-targets -o $@ $<

# Learns the shipped model anew from its training data, and says how it does on kernels that were left out.
block-model: $(BUILD)/libexec/gputune-trainer
	$< runtime/trainer/blocks.csv > $(BUILD)/shipped_blocks.inc && cp $(BUILD)/shipped_blocks.inc runtime/predict
	$< --evaluate runtime/trainer/blocks.csv

samples: $(SAMPLES)
$(BUILD)/samples/%: samples/%.cu samples/sample.h $(addprefix $(BUILD)/,$(PRODUCT))
	@mkdir -p $(@D)
	GPUTUNE_NVCC="$(NVCC)" $(BUILD)/bin/gtpp -O2 -arch=native $< -o $@ $(SAMPLE_LIBRARIES)
$(BUILD)/samples/gemv: SAMPLE_LIBRARIES = -lcublas
$(BUILD)/samples/mpi/heat: SAMPLE_LIBRARIES = $(filter -I% -L% -l%,$(shell $(MPICC) -show))
sparse: all
	@GPUTUNE_NVCC="$(NVCC)" $(MAKE) -C samples/sparse BUILD=$(abspath $(BUILD)) GTPP=$(abspath $(BUILD))/bin/gtpp \
		NVCC="$(NVCC)" CFLAGS="$(CFLAGS)"
$(BUILD)/tests/sparse/%: tests/sparse/%.c tests/sparse/expect.h sparse
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) -Isamples/sparse $(CFLAGS) -c -o $@.o $<
	$(NVCC) -o $@ $@.o $(BUILD)/libsparse.a -lcusparse -lxxhash -Xlinker -rpath=$(CUDA_HOME)/lib64
demo: all
	@GPUTUNE_NVCC="$(NVCC)" sh samples/demo.sh $(BUILD)

# Each unit test is a program, built with the code under test in a tree of its own, under the sanitizers.
UNIT_TESTS = $(patsubst %.c,%,$(wildcard tests/unit/*/*_test.c))
$(BUILD)/tests/unit/translator/%.o: tests/unit/translator/%.c $(PARSERS:=.h)
	@mkdir -p $(@D)
	$(CC) $(PREPROCESSOR_FLAGS) -Itests/unit $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/tests/unit/runtime/%.o: tests/unit/runtime/%.c
	@mkdir -p $(@D)
	$(CC) $(RUNTIME_FLAGS) -Itests/unit $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/translator.a $(BUILD)/runtime.a
	$(LINK) -lcmocka
unit-test:
	@NVCC="$(NVCC)" CC="$(CC)" sh .ci/needs check test
	@$(MAKE) -s BUILD=$(BUILD)/sanitized CFLAGS="$(CFLAGS) -O1 $(SANITIZERS)" $(addprefix $(BUILD)/sanitized/,$(UNIT_TESTS))
	@for test in $(UNIT_TESTS); do $(BUILD)/sanitized/$$test || exit; done
thread-sanitized:
	@$(MAKE) -s BUILD=$(BUILD)/threads CFLAGS="$(CFLAGS) -O1 -fsanitize=thread" \
		$(BUILD)/threads/lib/libgputune.so $(BUILD)/threads/libexec/gputune-worker
test: all $(BUILD)/libexec/gputune-trainer unit-test thread-sanitized $(patsubst %.c,$(BUILD)/%,$(wildcard tests/sparse/*.c))
	GPUTUNE_TREE="$(abspath $(BUILD))" GPUTUNE_NVCC="$(NVCC)" $(PYTEST) tests

# Installs the peer beside the build. BENCH takes the options and parts that `tests/benchmarks/tuning.py --help` lists,
# and SPACES a folder of recorded spaces to replay as well.
PEER = kernel-tuner 'cuda-bindings==13.*' 'nvidia-cuda-nvrtc==13.0.*' cupy-cuda13x
PEER_PYTHON ?= $(BUILD)/peer/bin/python
$(BUILD)/peer/bin/python:
	python3 -m venv $(BUILD)/peer && $(BUILD)/peer/bin/pip install -q $(PEER) || { rm -rf $(BUILD)/peer; exit 1; }
bench: export GPUTUNE_TREE = $(abspath $(BUILD))
bench: all $(filter $(BUILD)/peer/%,$(PEER_PYTHON))
	status=0; $(if $(SPACES),python3 tests/benchmarks/search.py "$(SPACES)" || status=1;) \
	$(PEER_PYTHON) tests/benchmarks/tuning.py --work $(BUILD)/bench $(BENCH) && exit $$status

# Needs clang with libFuzzer. What it finds is left in $(BUILD)/fuzz; once fixed, that belongs in tests/fuzz/findings.
FUZZ_SECONDS ?= 60
FUZZ_CFLAGS = -O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp
$(BUILD)/fuzzer: tests/fuzz/fuzzer.c tests/fuzz/translate.h $(BUILD)/translator.a
	$(CC) $(PREPROCESSOR_FLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $< $(BUILD)/translator.a -lxxhash
.PHONY: fuzz
fuzz:
	@$(MAKE) -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS="$(FUZZ_CFLAGS)" $(BUILD)/fuzz/fuzzer
	@mkdir -p $(BUILD)/fuzz/corpus
	$(BUILD)/fuzz/fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=1024 -timeout=10 -entropic=0 -dict=tests/fuzz/dictionary \
		-artifact_prefix=$(BUILD)/fuzz/ $(BUILD)/fuzz/corpus tests/fuzz/seeds tests/fuzz/findings

install: all
	for file in $(PRODUCT); do \
		install -D -m $$(test -x $(BUILD)/$$file && echo 755 || echo 644) $(BUILD)/$$file "$(DESTDIR)$(PREFIX)/$$file" || exit; \
	done
	mkdir -p "$(DESTDIR)$(PREFIX)/share/gputune" && cp -R README.md docs samples "$(DESTDIR)$(PREFIX)/share/gputune"
	for section in 1 3; do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man$$section" docs/man/*.$$section || exit; \
	done
dist: all
	rm -rf $(BUILD)/dist && $(MAKE) -s install DESTDIR= PREFIX=$(BUILD)/dist/$(PACKAGE)
	tar -czf $(BUILD)/$(PACKAGE).tar.gz --owner=0 --group=0 -C $(BUILD)/dist $(PACKAGE) && rm -rf $(BUILD)/dist
vsix:
	@$(MAKE) -C preprocessor/editor BUILD=$(abspath $(BUILD)) VERSION=$(VERSION)
clean:
	rm -rf $(BUILD)

# For tools that read the code as the compiler does.
print-%:
	@:$(info $($*))

.PHONY: all setup needs block-model samples sparse demo unit-test thread-sanitized test bench install dist vsix clean
.SECONDARY:
.DELETE_ON_ERROR:
-include $(wildcard $(BUILD)/grammar/*.d $(BUILD)/preprocessor/*/*.d $(BUILD)/runtime/*/*.d $(BUILD)/runtime/*/*/*.d \
	$(BUILD)/tests/unit/*/*.d)
