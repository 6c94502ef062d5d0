# shellcheck shell=bash
# What the checks of the packages share. Source it from the top of the checkout.

# shellcheck source=.ci/tools
source .ci/tools
checkout=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"

# Takes a `hostkind` program. Fills the working directory with the tests and that program's reports.
prepare_tests() {
    local cases=("$checkout"/tests/cases/*.jsonl ${HOSTKIND_MORE_CASES:+"$HOSTKIND_MORE_CASES"/*.jsonl}) policy
    jq --compact-output '.snapshot // empty' "${cases[@]}" >snapshots.jsonl
    cp "$checkout"/tests/packages/*.{py,js,cjs,ts} "$checkout"/{README.md,docs/examples/office/office.toml} .
    for policy in classic refined office.toml; do
        "$1" batch --policy $policy snapshots.jsonl >$policy.jsonl
    done
}

# Takes a tarball.
install_npm_package() {
    echo '{"type": "module"}' >package.json
    npm install --offline --no-audit --no-fund "$1"
    expect "$(echo node_modules/*)" node_modules/hostkind
}

# Takes a package's program, which must be static and say where the one with a compiler is.
check_small_program() {
    local refusal
    expect "$(bwrap --unshare-all --clearenv --ro-bind "$1" /hostkind --setenv SSH_CLIENT x /hostkind login)" device-code
    refusal=$("$1" --policy "$checkout/tests/fixtures/released/0.1.0/seats-1.0.0.wasm" 2>&1 || echo "exit $?")
    [[ $refusal == *archive*"exit 2" && $refusal == *"cargo install"* ]] || expect "$refusal" "a refusal"
}

# Takes a package's notices, and crates that they must name.
check_notices() {
    local crate
    for crate in "${@:2}"; do expect "$(grep --count --max-count 1 "^  $crate [0-9]" "$1")" 1; done
}
