# Builds a release on each system, and keeps it as the run's artifact. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest, windows-11-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install the oldest supported Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build
        run: .ci/dist dist native && tests/packages/sizes dist
      - name: Check that nothing needs the Visual C++ runtime, which only this runner has
        if: runner.os == 'Windows'
        run: |
          mkdir unpacked && python -m zipfile --extract dist/*.whl unpacked
          for file in dist/*.tgz dist/*-msvc.tar.gz; do tar -xzf "$file" -C unpacked; done
          test -z "$(grep -rli 'vcruntime[0-9_]*\.dll' unpacked --include '*.exe' --include '*.pyd' --include '*.node')"
      - name: Install the packages, and see this runner for what it is
        run: |
          python -m pip install --no-index dist/*.whl
          test "$(python -c 'import hostkind; print(hostkind.login())')" = none
          test "$(hostkind login)" = none
          test "$(python -m hostkind login)" = none
          mkdir "$RUNNER_TEMP/user" && cp dist/*.tgz "$RUNNER_TEMP/user" && cd "$RUNNER_TEMP/user"
          npm install --offline --prefix . ./*.tgz
          test "$(node --print 'require("hostkind").login()')" = none
      - name: Name the npm tarball after its system
        run: |
          tarball=$(echo dist/*.tgz)
          mv "$tarball" "${tarball%.tgz}-$(node --print 'process.platform + "-" + process.arch').tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.system }}
          path: dist

  musl:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the oldest supported Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build
        run: .ci/dist dist musl && tests/packages/sizes dist
      - name: Install the packages on Alpine
        run: |
          docker run --rm --env CI=true --volume "$PWD/dist:/dist:ro" alpine sh -ec '
            apk add npm py3-pip
            pip install --break-system-packages --no-index /dist/*.whl
            python3 -c "import hostkind; assert hostkind.login() == \"none\""
            mkdir /user && cd /user && npm install --offline --prefix . /dist/*.tgz
            node --eval "assert.equal(require(\"hostkind\").login(), \"none\")"'
      - name: Name the npm tarball after its system
        run: |
          tarball=$(echo dist/*.tgz)
          mv "$tarball" "${tarball%-musl.tgz}-linux-$(node --print process.arch)-musl.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.system }}-musl
          path: dist

  gather:
    needs: [build, musl]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
      - name: Add an npm tarball that has every system's addon
        run: |
          mkdir dist npm
          cp parts/*/*.{whl,tgz} parts/*/hostkind-*-*.tar.gz dist
          # Each system has made the sdist, and one is enough.
          cp parts/part-ubuntu-latest/*.tar.gz dist
          for tarball in dist/*.tgz; do
            tar -xzf "$tarball" -C npm
            cat npm/package/THIRD-PARTY.txt >>notices
          done
          mv notices npm/package/THIRD-PARTY.txt
          npm pack ./npm/package --pack-destination dist
          cd dist && sha256sum hostkind-* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist
