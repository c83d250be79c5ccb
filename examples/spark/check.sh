#!/usr/bin/env bash
# Runs score_archive.py in local[*] and on two executor processes on loopback, and compares each
# result with a single run's.
#
#     examples/spark/check.sh path/to/aggro      (needs Java 17 and `pip install pyspark`)
set -euo pipefail
aggro=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$aggro" train ngram "$here/../../data/starter/mixed.tsv" --out model.aggro --quiet
mkdir with-ids without-ids
python3 - "$here/../../data/starter" <<'PYTHON'
import json, pathlib, sys
for place, table in enumerate(sorted(pathlib.Path(sys.argv[1]).glob("s*.tsv"))):
    rows = table.read_text("utf-8").split("\n")[1:-1]
    plain = [{"text": row.split("\t")[0]} for row in rows]
    # Every file but the first opens with a tweet that lacks its id.
    named = [{"id": f"{table.stem}-{n}"} | tweet if n or not place else tweet for n, tweet in enumerate(plain)]
    for folder, tweets in [("with-ids", named), ("without-ids", plain)]:
        lines = "".join(json.dumps(tweet, ensure_ascii=False) + "\n" for tweet in tweets)
        pathlib.Path(folder, f"part {place:02}.jsonl").write_text(lines, "utf-8")
PYTHON
touch with-ids/empty.jsonl

SPARK_HOME=$(python3 -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost

# check ARCHIVE [--model MODEL]
check() {
  cat "$1"/*.jsonl | "$aggro" predict - --quiet "${@:2}" >single
  for master in 'local[*]' 'local-cluster[2,1,1024]'; do
    rm -rf scored
    "$SPARK_HOME/bin/spark-submit" --master "$master" --conf spark.ui.enabled=false \
      --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.cores.max=2 \
      "$here/score_archive.py" "$1" scored --aggro "$aggro" "${@:2}" >spark.log 2>&1 ||
      { tail -n 40 spark.log; exit 1; }
    cat scored/part-* | cmp - single
    executors=$(grep 'Finished task' spark.log | grep -o 'executor [0-9a-z]*' | sort -u | wc -l)
    echo "$1, $master: $(wc -l <single) answers from $executors executors equal a single run's"
  done
}

check with-ids --model model.aggro
check without-ids
