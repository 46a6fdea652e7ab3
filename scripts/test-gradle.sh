#!/usr/bin/env bash
# Prints the path of a Gradle for the tests. If the PATH has none, it puts one into target/test-gradle.
set -euo pipefail

version=9.3.1
folder="$(cd "$(dirname "$0")/.." && pwd)/target/test-gradle"

if command -v gradle; then
    exit
fi
mkdir -p "$folder"
if command -v flock >/dev/null; then
    exec 9>"$folder/.lock"
    flock 9
fi
home="$folder/gradle-$version"
if [ ! -x "$home/bin/gradle" ] && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$home" "gradle=$version" >&2
elif [ ! -x "$home/bin/gradle" ]; then
    curl --fail --silent --show-error --location --output "$folder/gradle.zip" \
        "https://services.gradle.org/distributions/gradle-$version-bin.zip"
    (cd "$folder" && "${JAVA_HOME:+$JAVA_HOME/bin/}jar" xf gradle.zip && rm gradle.zip)
    chmod +x "$home/bin/gradle"
fi
echo "$home/bin/gradle"
