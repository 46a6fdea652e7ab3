#!/usr/bin/env bash
# Fetches the jars that the tests, examples and benchmarks use into target/test-jars/FRAMEWORK.
# Usage: test-jars.sh [junit3] [junit4] [jupiter] [jupiter13] [testng6] [testng7] [lucene] [codenarc]    (all but the last by default)
set -euo pipefail

jars="$(cd "$(dirname "$0")/.." && pwd)/target/test-jars"
staging=
trap 'rm -rf "$staging"' EXIT

dependency() {
    echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"
}

dependencies() {
    case $1 in
    junit3) dependency junit junit 3.8.1 ;;
    junit4) dependency junit junit 4.13.2 ;;
    jupiter) dependency org.junit.jupiter junit-jupiter 5.10.2 ;;
    jupiter13) dependency org.junit.jupiter junit-jupiter 5.13.1 ;;
    testng6) dependency org.testng testng 6.14.3 ;;
    testng7) dependency org.testng testng 7.10.2 ;;
    codenarc) dependency org.codenarc CodeNarc 3.7.0-groovy-4.0 ;;
    lucene) dependency org.apache.lucene lucene-core 5.5.5 ;;
    *)
        echo "unknown framework '$1'" >&2
        return 2
        ;;
    esac
}

fetch() {
    local framework=$1 wanted
    wanted=$(dependencies "$framework")
    staging=$(mktemp -d "$jars/.staging.XXXXXX")
    cat >"$staging/pom.xml" <<POM
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graft</groupId><artifactId>test-jars</artifactId><version>1</version>
  <dependencies>$wanted</dependencies>
</project>
POM
    mvn --batch-mode --quiet --file "$staging/pom.xml" -DoutputDirectory="$staging/$framework" \
        org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies
    # The rename publishes a whole folder or nothing; losing to another caller is no failure.
    mv "$staging/$framework" "$jars/" 2>/dev/null || [ -d "$jars/$framework" ]
    rm -rf "$staging"
}

[ $# -gt 0 ] || set -- junit3 junit4 jupiter jupiter13 testng6 testng7 lucene
mkdir -p "$jars"
# Maven's local repository does not like two downloads of one file at a time.
if command -v flock >/dev/null; then
    exec 9>"$jars/.lock"
    flock 9
fi
for framework in "$@"; do
    [ -d "$jars/$framework" ] || fetch "$framework"
done
