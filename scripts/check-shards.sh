#!/usr/bin/env bash
# Serves three shards from three network namespaces, searches them from a fourth, and checks that
# the top 500 hits equal those of one index of the same corpus.
# Needs root, iproute2 and openssl.   Usage: check-shards.sh GRAFT WHOLE SPLIT /FILE:LINE...
set -euo pipefail

whole=$(realpath "$2")
split=$(realpath "$3")
places=("${@:4}")
# shellcheck source=scripts/namespaces.sh
source "$(dirname "$0")/namespaces.sh" "$1"

servers=()
for host in 1 2 3; do
    mkfifo "url-$host"
    ip netns exec "$net-$host" "$graft" index serve "$split/shard-$host-of-3" \
        --listen "10.77.0.$host:7341" --tls-cert host.pem --tls-key host.key >"url-$host" &
    pids[$host]=$!
    read -r url <"url-$host"
    servers+=(--index "$url")
done

for place in "${places[@]}"; do
    "$graft" search --at "$place" --top 500 --json --index "$whole" >expected
    ip netns exec "$net-4" "$graft" search --at "$place" --top 500 --json "${servers[@]}" >served
    cmp expected served
done
echo "The hits are the same for all ${#places[@]} queries."
