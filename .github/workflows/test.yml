name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Check the generated files, the formatting and the lints
        run: .ci/lint

  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the oldest supported Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Test
        run: cargo test --locked
      - name: See this runner for what it is
        run: |
          target/debug/hostkind explain
          target/debug/hostkind is ci:github-actions
          test "$(target/debug/hostkind login)" = none
      - name: Run under the hardened runtime, with no entitlement
        if: runner.os == 'macOS'
        run: |
          cp target/debug/hostkind "$RUNNER_TEMP/hostkind"
          codesign --force --sign - --options runtime "$RUNNER_TEMP/hostkind"
          "$RUNNER_TEMP/hostkind" test tests/cases
