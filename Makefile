# Everything is built under build/, which has the layout of an installed tree: bin, lib, libexec and include.

PREFIX ?= $(HOME)/.local
BUILD ?= build
CFLAGS ?= -O2 -g
NVCC ?= $(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
CUDA_HOME ?= $(abspath $(dir $(realpath $(NVCC)))..)
PYTEST ?= python3 -m pytest
VERSION := $(shell sed -n 's/.*GPUTUNE_VERSION "\(.*\)"/\1/p' runtime/include/gputune/abi.h)

COMMON_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -fPIC -fvisibility=hidden -Iruntime/include
PREPROCESSOR_FLAGS = $(COMMON_FLAGS) -Ipreprocessor -isystem $(BUILD)/grammar
RUNTIME_FLAGS = $(COMMON_FLAGS) -Iruntime -isystem $(CUDA_HOME)/include -isystem $(CUDA_HOME)/extras/CUPTI/include \
	-Iruntime/gpu/shim -DCUDA_HOME='"$(CUDA_HOME)"' -DBUILD_FOLDER='"$(BUILD)"'
RUNTIME_LIBRARIES = -lsqlite3 -ljansson -lxxhash -lm -ldl -lpthread

objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)))
PARSERS = $(patsubst grammar/%.y,$(BUILD)/grammar/%.tab,$(wildcard grammar/*.y))
TRANSLATOR = $(filter-out %/main.o,$(call objects,preprocessor/*/*.c)) $(PARSERS:=.o) $(BUILD)/grammar/scanner.o
HEADERS = $(patsubst runtime/%,$(BUILD)/%,$(wildcard runtime/include/gputune/*))

$(BUILD)/bin/gtpp: $(TRANSLATOR) $(BUILD)/preprocessor/driver/main.o $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) -lxxhash

$(BUILD)/include/%: runtime/include/%
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/grammar/%.tab.c $(BUILD)/grammar/%.tab.h &: grammar/%.y
	@mkdir -p $(@D)
	bison -Wall -Werror --defines -o $(BUILD)/grammar/$*.tab.c $<

$(BUILD)/grammar/scanner.c: grammar/scanner.l
	@mkdir -p $(@D)
	flex -o $@ $<

$(BUILD)/grammar/%.o: $(BUILD)/grammar/%.c
	$(CC) $(PREPROCESSOR_FLAGS) -Wno-unused-parameter $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/preprocessor/%.o: preprocessor/%.c $(PARSERS:=.h)
	@mkdir -p $(@D)
	$(CC) $(PREPROCESSOR_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

.SECONDARY:
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
