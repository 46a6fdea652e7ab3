#!/usr/bin/env bash
# Runs CodeNarc on our Gradle script.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/test-jars.sh codenarc
echo "codenarc engine/project/gradle"
"${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -cp 'target/test-jars/codenarc/*' org.codenarc.CodeNarc \
    -basedir=engine/project/gradle -includes='**/*.gradle' -report=compact:stdout -failOnError=true \
    -rulesetfiles=rulesets/basic.xml,rulesets/braces.xml,rulesets/exceptions.xml,rulesets/imports.xml,rulesets/naming.xml,rulesets/unused.xml \
    -maxPriority1Violations=0 -maxPriority2Violations=0 -maxPriority3Violations=0
