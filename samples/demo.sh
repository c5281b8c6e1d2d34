#!/bin/sh
# usage: demo.sh TREE    tunes the matrix product with the gputune in TREE; without a GPU, replays a recording of that
set -eu
tree=$(cd "$1" && pwd)
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH="$tree/bin:$PATH" GPUTUNE_DIR="$work/store"

step() {
    printf '\n== %s\n' "$*"
}

has_gpu() {
    [ "${CUDA_VISIBLE_DEVICES-any}" != "" ] && nvidia-smi -L 2>/dev/null | grep -q '^GPU'
}

step "samples/matmul.cu is an ordinary CUDA program, but for this directive:"
grep -B1 -A1 'pragma gputune' matmul.cu

if has_gpu; then
    step "gtpp -O2 -arch=native matmul.cu -o matmul && ./matmul"
    gtpp -O2 -arch=native matmul.cu -o "$work/matmul"
    "$work/matmul"
else
    step "There is no GPU here. gtpp --gputune-emit shows the translation. Its last variant begins:"
    gtpp --gputune-emit matmul.cu | grep -v '^# [0-9]\|^ *$' >"$work/translated.cu"
    grep -A3 '^__global__ void matmul_gt' "$work/translated.cu" | tail -n 4 | cut -c 1-110
    step "The launch has become a table with $(grep -c '^case [0-9]' "$work/translated.cu") cases, such as:"
    sed -n '/^case 0:/,/return nullptr/p' "$work/translated.cu" | grep -v '^#' | tr -s '\n ' '  ' |
        sed 's/( /(/g; s/\(;\|\*\/\) /\1\n    /g; s/ *} *$/}\n/'
    step "Now a replay: the real tuner, on times and counters that were recorded on an H100."
    gputune tune --replay recorded/matmul_h100_1024.csv --original TILE=16,ROWS=1,COLS=1 >/dev/null
fi

step "gputune log"
gputune log

step "gputune explain"
gputune explain
