.PHONY: demo test lint bench tables dist examples tools test-jars

GRAFT = cargo run --release --locked --

# Builds graft, repairs an example Maven project, and runs an experiment on all the examples.
demo: examples
	$(GRAFT) repair examples/invoice
	rm -rf target/demo
	$(GRAFT) run examples/experiment.toml --out target/demo

# Prints the tables of our committed runs, and writes them in the other formats to target/tables.
# Table I stands alone, since the short runs have other budgets and no corpus.
TABLE_1 = evaluation/results/table-1/.
SHORT_RUNS = $(filter-out $(TABLE_1),$(wildcard evaluation/results/*/.))
tables: tools
	$(GRAFT) tables --published $(TABLE_1)
	$(GRAFT) tables --published $(SHORT_RUNS)
	mkdir -p target/tables
	for format in csv latex html; do \
	    $(GRAFT) tables --published --format $$format $(TABLE_1) >target/tables/table-1.$$format || exit; \
	    $(GRAFT) tables --published --format $$format $(SHORT_RUNS) >target/tables/short-runs.$$format || exit; \
	done

test: examples
	scripts/test-gradle.sh
	cargo test --workspace --locked

lint: test-jars
	scripts/install-tools.sh shellcheck
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	scripts/lint-java.sh
	scripts/lint-groovy.sh
	shellcheck scripts/*.sh .ci/run deploy/slurm/*

# Packs graft, its manual pages and its shell completions into target/dist.
dist:
	cargo build --release --locked
	scripts/dist.sh $(or $(CARGO_TARGET_DIR),target)/release/graft target/dist

# ONLY=validation, index or cluster runs one of them.
bench: examples
	cargo bench --locked $(if $(ONLY),--bench $(ONLY))

# Gives the example without a build tool its libraries.
examples: test-jars
	mkdir -p examples/playlist/lib
	cp target/test-jars/junit4/*.jar examples/playlist/lib/

test-jars: tools
	scripts/test-jars.sh

tools:
	@scripts/install-tools.sh jdk maven git cc bubblewrap
