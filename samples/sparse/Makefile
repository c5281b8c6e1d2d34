# Builds libsparse.a, the command `sparse` and the solver `sparse-cg` into BUILD.

BUILD ?= build
GTPP ?= gtpp
NVCC ?= $(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
CUDA_HOME ?= $(abspath $(dir $(realpath $(NVCC)))..)
GPUTUNE_INCLUDE ?= $(dir $(realpath $(shell command -v $(GTPP))))../include
CFLAGS ?= -O2 -g
ARCH ?= -arch=native

C_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -fPIC -fopenmp -I. -isystem $(CUDA_HOME)/include -I$(GPUTUNE_INCLUDE)
CUDA_FLAGS = -std=c++17 -O2 $(ARCH) --extended-lambda -I. -Xcompiler -Wall,-Wextra,-Wno-unknown-pragmas,-fPIC \
	$(if $(filter -Werror,$(CFLAGS)),-Werror all-warnings)
LIBRARIES = -lcusparse -lz -lxxhash -Xlinker -rpath=$(CUDA_HOME)/lib64
OBJECTS = $(BUILD)/samples/sparse
objects = $(patsubst %,$(OBJECTS)/%.o,$(wildcard $(1)))

all: $(BUILD)/sparse $(BUILD)/sparse-cg

$(BUILD)/libsparse.a: $(call objects,host/*.c gpu/*.cu formats/*.cu spgemm/*.cu)
	rm -f $@ && $(AR) qcs $@ $^
$(BUILD)/sparse: $(call objects,command/*.c command/*/*.c) $(BUILD)/libsparse.a
	$(NVCC) $(ARCH) -o $@ $^ -ljansson -lgomp $(LIBRARIES)
$(BUILD)/sparse-cg: $(call objects,cg.c) $(BUILD)/libsparse.a
	$(NVCC) $(ARCH) -o $@ $^ -lcublas $(LIBRARIES)

$(OBJECTS)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
$(OBJECTS)/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(GTPP) $(CUDA_FLAGS) -MMD -MP -c -o $@ $<
$(call objects,*/tune.cu): $(shell command -v $(GTPP)) $(wildcard $(GPUTUNE_INCLUDE)/gputune/*.*)

.PHONY: all
.DELETE_ON_ERROR:
-include $(wildcard $(OBJECTS)/*.d $(OBJECTS)/*/*.d $(OBJECTS)/*/*/*.d)
