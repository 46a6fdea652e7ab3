#!/usr/bin/env bash
# Runs an experiment with the coordinator and three workers in network namespaces of their own,
# kills them and cuts their links at random, and checks that every bug ends with exactly one row.
# Needs root, iproute2 and openssl.   Usage: check-partitions.sh GRAFT [FAULTS]
set -euo pipefail

faults=${2:-100}
bugs=$((faults * 12))
RANDOM=1
# shellcheck source=scripts/namespaces.sh
source "$(dirname "$0")/namespaces.sh" "$1"

# Empty folders make quick tasks: each is a set-up error.
seq -f 'bugs/Bug-%g' "$bugs" | xargs mkdir -p
printf 'name = "faults"\ntechniques = ["graft"]\nbudget = "1s"\n[dataset]\nkind = "folders"\npath = "bugs"\n' >run.toml

# Host 1 is the coordinator.
start() {
    local role=(worker https://10.77.0.1:7342 --jobs 1 --patience 40s)
    [ "$1" != 1 ] || role=(coordinator run.toml --listen 10.77.0.1:7342 --lease 1s --attempts 20 --tls-cert host.pem --tls-key host.key)
    ip netns exec "$net-$1" "$graft" "${role[@]}" >>"log-$1" 2>&1 &
    pids[$1]=$!
}
for host in 1 2 3 4; do start "$host"; done

for fault in $(seq "$faults"); do
    sleep 0.2
    host=$((RANDOM % 4 + 1))
    if ! kill -0 "${pids[1]}"; then
        tail log-1
        echo "The coordinator ended before fault $fault." >&2
        exit 1
    elif ((RANDOM % 3)); then
        kill -9 "${pids[$host]}"
        wait "${pids[$host]}" 2>/dev/null || true
        start "$host"
    else
        # Sometimes for longer than a lease.
        ip -n "$net-switch" link set "port$host" nomaster
        sleep "$((RANDOM % 2)).$((RANDOM % 5))"
        ip -n "$net-switch" link set "port$host" master bridge0
    fi
done

timeout 600 tail --pid "${pids[1]}" -f /dev/null
wait "${pids[1]}"
diff <(seq -f 'Bug-%g,setup-error' "$bugs") <(tail -n +2 run/results.csv | cut -d, -f3,6)
echo "After $faults faults, each of $bugs bugs has exactly one row."
