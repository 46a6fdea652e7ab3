# shellcheck shell=bash
# Shared by the jobs, which meet in the folder $GRAFT_CLUSTER on a file system that every node has.
set -euo pipefail

graft=${GRAFT:-graft}
cluster=${GRAFT_CLUSTER:?set GRAFT_CLUSTER to a folder that every node can read}
host=${GRAFT_HOST:-$(hostname)}
export GRAFT_TLS_CA="$cluster/authority.pem"
mkdir -p "$cluster"

# The first job to get here makes the token and a certificate authority that only you can read.
(
    umask 077
    flock 9
    if [ ! -e "$cluster/token" ]; then
        openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=graft \
            -keyout "$cluster/authority.key" -out "$GRAFT_TLS_CA" 2>/dev/null
        openssl rand -hex 32 >"$cluster/token"
    fi
) 9>"$cluster/lock"

# serve NAME ARGUMENTS...: runs a graft server on a free port, with its URL in $cluster/NAME.url.
serve() {
    local name=$1
    shift
    local identity="$cluster/$name"
    (
        umask 077
        openssl req -x509 -newkey rsa:3072 -nodes -days 365 -subj /CN=server \
            -CA "$GRAFT_TLS_CA" -CAkey "$cluster/authority.key" \
            -addext "subjectAltName=DNS:$host" -addext basicConstraints=critical,CA:FALSE \
            -keyout "$identity.key" -out "$identity.pem" 2>/dev/null
    )
    # shellcheck disable=SC2064  # The name is meant to be fixed now.
    trap "rm -f $(printf %q "$identity.url")" EXIT
    "$graft" "$@" --listen "${GRAFT_LISTEN:-0.0.0.0:0}" --token-file "$cluster/token" \
        --tls-cert "$identity.pem" --tls-key "$identity.key" | {
        read -r url
        echo "https://$host:${url##*:}" >"$identity.url"
        cat
    }
}
