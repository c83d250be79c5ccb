#!/usr/bin/env bash
# Runs score_archive.py on two executor processes on loopback, and compares it with a single run.
#
#     examples/spark/check.sh path/to/aggro      (needs Java 17 and `pip install pyspark`)
set -euo pipefail
aggro=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$aggro" train ngram "$here/../../data/starter/mixed.tsv" --out model.aggro --quiet
mkdir archive
python3 - "$here/../../data/starter" <<'PYTHON'
import json, pathlib, sys
for table in pathlib.Path(sys.argv[1]).glob("s*.tsv"):
    rows = table.read_text("utf-8").split("\n")[1:-1]
    tweets = ({"id": f"{table.stem}-{n}", "text": row.split("\t")[0]} for n, row in enumerate(rows))
    lines = "".join(json.dumps(tweet, ensure_ascii=False) + "\n" for tweet in tweets)
    pathlib.Path("archive", table.stem + ".jsonl").write_text(lines, "utf-8")
PYTHON
touch archive/empty.jsonl

SPARK_HOME=$(python3 -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
"$SPARK_HOME/bin/spark-submit" --master 'local-cluster[2,1,1024]' --conf spark.ui.enabled=false \
  --conf spark.scheduler.minRegisteredResourcesRatio=1 --conf spark.cores.max=2 \
  "$here/score_archive.py" archive scored --aggro "$aggro" --model model.aggro >spark.log 2>&1 ||
  { tail -n 40 spark.log; exit 1; }

cat archive/*.jsonl | "$aggro" predict - --model model.aggro | sort >single
sort scored/part-* | cmp - single
executors=$(grep 'Finished task' spark.log | grep -o 'executor [0-9]*' | sort -u | wc -l)
echo "$(wc -l <single) answers from $executors executors equal those of a single run"
