PYTHON ?= python3
BIN := .venv/bin
HARNESSES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3

.PHONY: demo test test-harnesses lint soak fuzz bench bench-scrub bench-sessions bench-audit bench-sagas bench-table bench-recall bench-waits bench-dreams bench-learning bench-trees reference

demo: .demo/installed
	@.demo/bin/dreamledger demo

test: .venv/installed
	$(BIN)/pytest --numprocesses auto

# The real Claude Code and Codex, in a network namespace that has only loopback. Linux only.
test-harnesses: .venv/installed .harnesses/installed
	unshare --net --map-root-user sh -c 'ip link set lo up && $(BIN)/pytest --numprocesses auto tests/clients'

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/installed
	$(BIN)/python tests/simulation/run.py --seed 100 --runs 30 --steps 500

fuzz: .venv/installed
	$(BIN)/python tests/simulation/fuzz.py

bench: .venv/installed
	$(BIN)/python tests/bench/run.py

bench-scrub: .venv/installed
	$(BIN)/python tests/bench/scrub.py

bench-sessions: .venv/installed
	$(BIN)/python tests/bench/sessions.py

# DATA is a folder of Claude Code transcripts.
bench-audit: .venv/installed
	$(BIN)/python tests/bench/audit.py $(DATA)

# DATA is a folder of transcripts.
bench-sagas: .venv/installed
	$(BIN)/python tests/bench/sagas.py $(DATA)

bench-table: .venv/installed
	$(BIN)/python tests/bench/table.py
	$(BIN)/python tests/bench/narration.py

# DATA is a JSON file in the form of LoCoMo's locomo10.json.
bench-recall: .venv/installed
	$(BIN)/python tests/bench/locomo.py $(DATA)
	$(BIN)/python tools/fit_ranker.py $(DATA)
	$(BIN)/python tests/bench/recall_speed.py $(DATA)

# DATA is as above, and SESSIONS a folder of Claude Code transcripts.
bench-waits: .venv/installed
	$(BIN)/python tests/bench/waits.py $(DATA) $(SESSIONS)

# DATA is a folder of Markdown.
bench-trees: .venv/installed
	$(BIN)/python tests/bench/trees.py place $(DATA)
	$(BIN)/python tests/bench/trees.py scale

bench-learning: .venv/installed
	DREAMLEDGER_EMBEDDING=none .venv/bin/python tests/bench/learning.py $(DATA)

bench-dreams: .venv/installed
	$(BIN)/python tests/bench/dreams.py $(DATA)

reference: .venv/installed
	$(BIN)/python tools/reference.py > docs/reference.md
	$(BIN)/python tools/result_types.py > src/dreamledger/types.py
	$(BIN)/ruff check --quiet --fix-only src/dreamledger/types.py
	$(BIN)/ruff format --quiet src/dreamledger/types.py
	$(BIN)/python tools/surface.py --record

.venv/installed: pyproject.toml setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# The demo needs no development tools, nor search by meaning, whose packages all have a marker.
.demo/installed: pyproject.toml setup.py constraints.txt
	@echo "Installing into .demo ..."
	@$(PYTHON) -m venv .demo
	@.demo/bin/python -c 'import tomllib; all = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]; print(*(it for it in all if ";" not in it), sep="\n")' > .demo/requirements.txt
	@.demo/bin/python -m pip install --quiet --no-compile --constraint constraints.txt --requirement .demo/requirements.txt
	@.demo/bin/python -m pip install --quiet --no-deps --editable .
	@touch $@

.harnesses/installed: Makefile
	npm install --silent --ignore-scripts --no-package-lock --prefix .harnesses $(HARNESSES)
	touch $@
