#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]], from ./dev fuzz. Fuzzes each target in turn and prints a line for it.
# Corpora, logs and the inputs that fail stay in build/fuzz, and the next run goes on from them.
set -euo pipefail
fuzzer=build/address/varfed_fuzz
seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <($fuzzer)

failed=0
TIMEFORMAT='%0U + %0S'
# A short memory of what was freed, and of where, makes for many more inputs a second.
export ASAN_OPTIONS=${ASAN_OPTIONS:-quarantine_size_mb=32:malloc_context_size=2}
for target in "${targets[@]}"; do
  work=build/fuzz/$target
  mkdir -p "$work"
  if [ -d "tests/fuzz/corpus/$target" ]; then cp "tests/fuzz/corpus/$target"/* "$work"; fi
  verdict=passed
  cpu=$({ time $fuzzer --target="$target" "$work" -max_total_time="$seconds" -max_len=16384 \
    -timeout=60 -malloc_limit_mb=512 -artifact_prefix="$work." -print_final_stats=1 \
    -print_funcs=0 >"$work.log" 2>&1; } 2>&1) || { verdict="FAILED, see $work.log" && failed=1; }
  runs=$(awk '/number_of_executed_units/ { print $2 }' "$work.log")
  echo "$target: ${runs:-0} inputs in $((cpu)) CPU seconds, $verdict"
done
exit $failed
