#!/usr/bin/env bash
# fuzz.sh FOLDER SECONDS: fuzzes the wire reader, starting from the sample capture. Any crash stays in FOLDER.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
compiler=$(command -v clang++-14 || command -v clang++-19) || { echo "SKIPPED: run scripts/install clang"; exit 77; }
mkdir -p "$1/corpus"
cd "$1"
"$compiler" -std=c++20 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
  -fno-sanitize-coverage=trace-cmp,indirect-calls -I "$here/../../../include" "$here/fuzz.cpp" -o fuzz
./fuzz -max_total_time="$2" -max_len=2048 -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 corpus "$here/samples"
