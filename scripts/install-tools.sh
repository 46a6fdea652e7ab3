#!/usr/bin/env bash
# Installs whichever of the named tools are missing, or says how to where there is no apt-get.
# Usage: install-tools.sh [jdk] [maven] [git] [cc] [make] [shellcheck] [bubblewrap]
set -euo pipefail

debian=() fedora=() macos=()

# need DEBIAN-PACKAGE FEDORA-PACKAGE MACOS-COMMAND
need() {
    debian+=("$1") fedora+=("$2") macos+=("$3")
}

works() {
    "$@" >/dev/null 2>&1
}

for tool in "$@"; do
    case $tool in
    jdk)
        if [ -n "${JAVA_HOME:-}" ] && ! works "$JAVA_HOME/bin/javac" -version; then
            echo "JAVA_HOME is $JAVA_HOME, which is not a JDK. Unset it, or set it to a JDK, 8 or later." >&2
            exit 1
        fi
        works "${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version || need default-jdk-headless java-devel "brew install openjdk"
        ;;
    maven) works command -v mvn || need maven maven "brew install maven" ;;
    git) works git --version || need git git "brew install git" ;;
    cc) works cc --version || need build-essential gcc "xcode-select --install" ;;
    make) works make --version || need make make "xcode-select --install" ;;
    # Only Linux has it, and graft does without where it is missing.
    bubblewrap) works bwrap --version || ! works command -v apt-get || need bubblewrap bubblewrap "" ;;
    shellcheck) works shellcheck --version || need shellcheck ShellCheck "brew install shellcheck" ;;
    *)
        echo "unknown tool '$tool'" >&2
        exit 2
        ;;
    esac
done
[ ${#debian[@]} -gt 0 ] || exit 0

if ! works command -v apt-get; then
    {
        echo "Some tools are missing. Install them, then run make again."
        echo "  Fedora: sudo dnf install ${fedora[*]}"
        printf '  macOS:  %s\n' "${macos[@]}"
        echo "  Others: your system's counterparts of Debian's ${debian[*]}"
    } >&2
    exit 1
fi

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" -ne 0 ]; then
    if ! works command -v sudo; then
        echo "Some tools are missing. As root, run: apt-get install ${debian[*]}" >&2
        exit 1
    fi
    as_root=(sudo "${as_root[@]}")
fi
echo "Installing ${debian[*]}" >&2
# One stale source makes the update fail, though the others may hold all that is needed.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${debian[@]}"
