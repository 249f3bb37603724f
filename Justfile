# Recipes work in .venv, which they make when needed. Further arguments go to the command they run.

set positional-arguments

python := quote(justfile_directory() / ".venv/bin/python")
bench := python + " " + quote(justfile_directory() / "tests/bench")

_default:
    @{{ quote(just_executable()) }} --list --unsorted

# Install cterm, editable, with an extra, unless that was done since pyproject.toml last changed.
_with extra:
    @test -x .venv/bin/python || python3 -m venv .venv
    @test -n "$(find .venv -maxdepth 1 -name ".has-$1" -newer pyproject.toml)" || \
        { {{ python }} -m pip install --quiet --editable ".[$1]" && touch ".venv/.has-$1"; }

# Install cterm and the development tools
install: (_with "dev")

# Run the tests
test *ARGS: (_with "test")
    {{ python }} -m pytest "$@"

# Check style, types and the layers of imports; arguments go to `ruff check`
lint *ARGS: (_with "dev")
    .venv/bin/ruff check "$@" .
    .venv/bin/ruff format --check .
    .venv/bin/mypy --strict
    .venv/bin/lint-imports --no-cache

# Run every check and test in a new environment
ci *ARGS:
    .ci/run "$@"

# Remake the starter vocabulary, and what it ships already learned
starter *ARGS: (_with "dev")
    {{ python }} data/recipe/make_starter.py "$@"
    {{ python }} data/recipe/make_learned.py
    {{ python }} data/recipe/make_substances.py "$@"

# Remake the starter's copy of ICD-10-CM's index and notes from the folders of their files
[no-cd]
index +DIR: (_with "dev")
    {{ python }} {{ quote(justfile_directory() / "data/recipe/make_index.py") }} "$@"

# Fit the ranker's weights for codes of ICD-10-CM to diagnoses that people coded
code-weights DIR *ARGS: (_with "dev")
    {{ python }} {{ quote(justfile_directory() / "data/recipe/make_code_weights.py") }} "$@"

# Fit the ranker's weights for drug orders and lab tests to those that people mapped
[no-cd]
part-weights DIR *ARGS: (_with "dev")
    {{ python }} {{ quote(justfile_directory() / "data/recipe/make_part_weights.py") }} "$@"

# Fit the ranker's default weights to the training splits of the public corpora
[no-cd]
weights DIR *ARGS: (_with "dev")
    {{ python }} {{ quote(justfile_directory() / "data/recipe/make_weights.py") }} "$@"

# Measure accuracy on the public corpora, beside two other normalizers
[no-cd]
bench-accuracy DIR *ARGS: (_with "bench")
    {{ bench }}/accuracy.py "$@"

# Measure how often a concept is given where none should be
[no-cd]
bench-safety DIR *ARGS: (_with "bench")
    {{ bench }}/safety.py "$@"

# Measure how well short forms are found and resolved
[no-cd]
bench-short-forms DIR *ARGS: (_with "crf")
    {{ bench }}/short_forms.py "$@"

# Measure drug orders, lab names and diagnoses from hospitals, beside trigram TF-IDF
[no-cd]
bench-columns DIR *ARGS: (_with "bench")
    {{ bench }}/columns.py "$@"

# Measure the starter's classes of drugs on a hospital's orders
[no-cd]
bench-classes DIR *ARGS: (_with "bench")
    {{ bench }}/drug_classes.py "$@"

# Measure how well and how fast notes give their mentions and their lists
[no-cd]
bench-notes DIR *ARGS: (_with "bench")
    {{ bench }}/notes.py "$@"

# Measure speed and memory, each beside its reference
[no-cd]
bench-speed DIR *ARGS: (_with "bench")
    {{ bench }}/speed.py "$@"

# Run HL7's terminology tests and check the reconciliation replies against their schemas
[no-cd]
bench-protocols DIR *ARGS: (_with "bench")
    {{ bench }}/protocols.py "$@"

# Use the page in a real browser, which is the chromium on the PATH
test-browser *ARGS: (_with "browser")
    {{ python }} -m pytest tests/browser "$@"

# Run the tests with the lowest allowed version of every dependency, in a new environment
test-lowest *ARGS:
    .ci/lowest "$@"

# Run the Spark recipe on local PySpark, which needs Java
test-spark *ARGS: (_with "spark")
    {{ python }} -m pytest tests/spark "$@"
