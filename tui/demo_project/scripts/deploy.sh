#!/bin/sh
set -eu

release_dir="$1"
host="${DEPLOY_HOST:?name the host to deploy to}"

rsync -a --delete "$release_dir/" "$host:/srv/shop-api/next/"
ssh "$host" "shop-api migrate && shop-api switch next"
