#!/usr/bin/env bash
# Redoes Table 2 of the BiGRU paper: F1 on mex-a3t-2020 with no, two and three profile features.
#
#     scripts/profile_features.sh DATA path/to/aggro [options of `aggro cv bigru`]
set -euo pipefail
data=$1 aggro=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

profiler() { "$aggro" train ngram --paper --quiet --out "$work/$1" "${@:2}"; }
profiler gender "$data/pan17-es" --trait 1
profiler place "$data/pan17-es" --trait 2
profiler occupation "$data/politices/development.csv" --author-column label --label-column profession

for features in 0 2 3; do
  options=()
  [ $features = 0 ] || options=(--profiler="$work"/{gender,place,occupation} --profile-features $features)
  for seed in 0 1 2; do
    "$aggro" cv bigru "$data/mex-a3t-2020/mex20_train.txt" --labels "$data/mex-a3t-2020/mex20_train_labels.txt" \
      --fold-by-line 5 --aggressive 1 --seed $seed --quiet "${options[@]}" "$@" |
      awk "/^aggressive F1/ { print \"$features features, seed $seed:\", \$3 }"
  done
done
