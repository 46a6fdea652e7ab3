#!/usr/bin/env bash
# Compiles all our Java as Java 8, with every warning an error.
set -euo pipefail
cd "$(dirname "$0")/.."

javac=${JAVA_HOME:+$JAVA_HOME/bin/}javac
classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT

# lint FOLDER CLASSPATH
lint() {
    echo "javac -Xlint:all $1"
    # The warnings left out are about Java 8's age and about paths in other people's jars.
    find "$1" -name '*.java' -not -path '*/target/*' -print0 |
        xargs -0 "$javac" -Xlint:all,-options,-path -Werror -proc:none -encoding UTF-8 \
            -source 8 -target 8 -d "$classes" -cp "$2"
}

maven_home=$(mvn --batch-mode --version | sed -n 's/^Maven home: //p')

lint engine/jvm/java "$classes"
lint engine/project/java "$maven_home/lib/*"
lint benches 'target/test-jars/lucene/*'
lint examples/invoice 'target/test-jars/jupiter/*'
lint examples/contacts 'target/test-jars/junit4/*'
lint examples/delivery 'target/test-jars/junit3/*'
lint examples/playlist 'target/test-jars/junit4/*'

# It reads the JDK's modules, which Java 8 does not have.
if [[ $("$javac" -version 2>&1) != *" 1.8"* ]]; then
    echo "javac -Xlint:all engine/syntax/data"
    "$javac" -Xlint:all -Werror -d "$classes" engine/syntax/data/*.java
fi
