#!/usr/bin/env bash
# aarch64.sh FOLDER: builds the core's tests for aarch64 in FOLDER, and runs them under QEMU.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
for program in aarch64-linux-gnu-g++ qemu-aarch64; do
  command -v $program >/dev/null || { echo "SKIPPED: run scripts/install embedded"; exit 77; }
done
# Version 3 of Catch2 is a library, which would have to be cross-compiled too.
[ -f /usr/include/catch2/catch.hpp ] || { echo "SKIPPED: needs Catch2 v2; run scripts/install tests"; exit 77; }
mkdir -p "$1"
cd "$1"
printf '#include "%s"\n' "$root"/tests/support/main.cpp "$root"/tests/core/*.cpp \
  "$root"/tests/policies/{clock/clocks,storage/storage}.cpp >core.cpp
aarch64-linux-gnu-g++ -std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -pthread \
  -I "$root/include" -I "$root/policies" -I "$root/tests" -idirafter /usr/include core.cpp -o core
# The word of `mrs xN, cntvct_el0`, so that a silent fall back on the steady clock fails.
LC_ALL=C grep -qaP '[\x40-\x5e]\xe0\x3b\xd5' core || { echo "the tests do not read cntvct_el0"; exit 1; }
qemu-aarch64 -L /usr/aarch64-linux-gnu ./core
