#!/usr/bin/env bash
# Show resolved versions that differ between a commit and the working tree.
set -euo pipefail

versions() {
  jq -r '.packages | to_entries[] | select(.key != "") | "\(.key) \(.value.version)"' | sort
}

before=$(git show "${1:-HEAD}:./package-lock.json" | versions)
after=$(versions < package-lock.json)

# diff exits with 1 when the lists differ, which is the usual case here.
diff <(echo "$before") <(echo "$after") || [ $? -eq 1 ]
