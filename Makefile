.PHONY: demo test lint bench examples tools test-jars

# Builds graft and repairs an example Maven project.
demo: tools
	cargo run --release --locked -- repair examples/invoice

test: examples
	cargo test --workspace --locked

lint: test-jars
	scripts/install-tools.sh shellcheck
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	scripts/lint-java.sh
	shellcheck scripts/*.sh .ci/run

# ONLY=validation or ONLY=index runs one of them.
bench: examples
	cargo bench --locked $(if $(ONLY),--bench $(ONLY))

# Gives the example without a build tool its libraries.
examples: test-jars
	mkdir -p examples/playlist/lib
	cp target/test-jars/junit4/*.jar examples/playlist/lib/

test-jars: tools
	scripts/test-jars.sh

tools:
	@scripts/install-tools.sh jdk maven git cc
