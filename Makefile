PYTHON ?= python3
PREFIX ?= $(HOME)/.local
KILLS ?= 200
BIN := .venv/bin

# The question reaches Python through the environment: neither make nor a shell ever expands it.
override Q := $(value Q)
export Q
MAKEOVERRIDES :=

SET_UP = $(PYTHON) scripts/set_up.py $(if $(WHEEL),--wheel "$(WHEEL)") $(if $(filter 1,$(NATIVE)),--native)

.PHONY: run install uninstall develop test check test-faults test-home-assistant test-install test-arm bench help

run: ## Set up, then answer a weather question; Q="…" asks your own
	@$(SET_UP) run

install: ## Set up, and put edge-agent on the PATH (in PREFIX/bin)
	@$(SET_UP) --prefix "$(PREFIX)" install

uninstall: ## Take it off the PATH again; settings and data stay
	@$(SET_UP) --prefix "$(PREFIX)" uninstall

develop: ## Set up, with the tools that the tests need
	@$(SET_UP) develop

test: check ## Run the checks and the tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check: develop ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-faults: develop ## Kill, fill, damage and confuse real processes; KILLS=20 is quicker
	KILLS=$(KILLS) $(BIN)/pytest tests/faults

test-home-assistant: develop ## Drive a real Home Assistant on loopback; needs micromamba
	$(BIN)/pytest tests/home_assistant/real

test-install: develop ## Install from a wheel and from a git URL, and answer a question
	$(BIN)/pytest tests/install

test-arm: develop ## Answer as a Cortex-A53 and a Cortex-A76, under qemu
	$(BIN)/python scripts/arm_box.py
	$(BIN)/pytest tests/arm

bench: develop ## Measure speed and memory beside release 2524eda
	$(BIN)/python benchmarks/speed.py

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-20s %s\n", $$1, $$2 }' Makefile
