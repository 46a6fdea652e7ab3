.PHONY: demo test lint bench tables dist examples tools test-jars

GRAFT = cargo run --release --locked --

# Builds graft, repairs an example Maven project, and runs an experiment on all the examples.
demo: examples
	$(GRAFT) repair examples/invoice
	rm -rf target/demo
	$(GRAFT) run examples/experiment.toml --out target/demo

# Prints the tables of our committed runs, and writes them in the other formats to target/tables.
# Runs with other conditions stand apart, each group under its title.
RESULTS = evaluation/results
table-1 = $(addprefix $(RESULTS)/,table-1/ given-strict/ reuse-strict/)
table-1-paper = $(addprefix $(RESULTS)/,table-1-paper/ given-paper/ reuse-paper/)
table-2 = $(RESULTS)/table-2/
table-2-paper = $(RESULTS)/table-2-paper/
synthesis = $(RESULTS)/synthesis/
studies = $(dir $(wildcard $(RESULTS)/*/findings.csv))
short-runs = $(filter-out $(table-1) $(table-1-paper) $(table-2) $(table-2-paper) $(synthesis), \
    $(dir $(wildcard $(RESULTS)/*/results.csv)))
GROUPS = table-1 table-1-paper table-2 table-2-paper short-runs synthesis studies
table-1.title = Table I, E1 (given the statement), E2 (the method) and reuse: strict filter
table-1-paper.title = Table I, E1 (given the statement), E2 (the method) and reuse: paper filter
table-2.title = Tables II and III: strict filter; the baselines of Table III do not search the corpus
table-2-paper.title = Table II: paper filter
short-runs.title = Short runs, without a corpus
synthesis.title = graft with and without synthesis
studies.title = Studies; target/tables/studies.html draws Figures 1 (Fix ingredients) and 2 (Promising candidates)
tables: tools
	mkdir -p target/tables
	@$(foreach group,$(GROUPS),printf '\n# %s\n\n' '$($(group).title)' && \
	    $(GRAFT) tables --published $($(group)) &&) true
	@$(foreach group,$(GROUPS),$(foreach format,csv latex html, \
	    $(GRAFT) tables --published --format $(format) $($(group)) >target/tables/$(group).$(format) &&)) true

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

# ONLY=validation, index, cluster, reports or sequencer runs one of them.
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
