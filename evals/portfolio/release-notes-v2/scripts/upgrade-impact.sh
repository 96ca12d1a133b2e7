#!/bin/sh
# List migrations and settings changed between a tag and HEAD.
set -eu

previous=${1:?usage: upgrade-impact.sh PREVIOUS_TAG}
cd "$(git rev-parse --show-toplevel)"

echo "Migrations:"
git diff --name-status "$previous" HEAD -- db/migrations
echo "Configuration:"
git diff --name-status "$previous" HEAD -- config
