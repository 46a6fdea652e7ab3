# shellcheck shell=bash
# Sourced with the path of graft. Makes the hosts $net-1 to $net-4 (10.77.0.1 to .4) on a bridge of
# their own, and enters a temporary folder with a certificate for them all. At the end, it kills the
# processes in $pids and removes the rest.

# shellcheck disable=SC2034  # For the script that sources this.
graft=$(realpath "$1")
work=$(mktemp -d)
net=graft-$$
declare -A pids
export GRAFT_TOKEN=$net GRAFT_TLS_CA=$work/host.pem GRAFT_CACHE_DIR=$work/cache TMPDIR=$work

clean_up() {
    kill -9 "${pids[@]}" 2>/dev/null || true
    wait 2>/dev/null
    for host in 1 2 3 4 switch; do ip netns delete "$net-$host" 2>/dev/null || true; done
    rm -rf "$work"
}
trap clean_up EXIT

ip netns add "$net-switch"
ip -n "$net-switch" link add bridge0 up type bridge
for host in 1 2 3 4; do
    ip netns add "$net-$host"
    ip -n "$net-switch" link add "port$host" type veth peer name eth0 netns "$net-$host"
    ip -n "$net-switch" link set "port$host" up master bridge0
    ip -n "$net-$host" address add "10.77.0.$host/24" dev eth0
    ip -n "$net-$host" link set eth0 up
done

cd "$work" || exit
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=graft -keyout host.key -out host.pem \
    -addext subjectAltName=IP:10.77.0.1,IP:10.77.0.2,IP:10.77.0.3 \
    -addext basicConstraints=critical,CA:FALSE 2>/dev/null
