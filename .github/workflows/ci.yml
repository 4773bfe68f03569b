name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: ci-${{ hashFiles('Cargo.lock', 'scripts/real-hosts', 'scripts/other-systems') }}
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7
          echo "$HOME/go/bin" >> "$GITHUB_PATH"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let the tests make their own network namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  # The test suite needs Linux. On the other systems, the programs build and test our own plugin.
  systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo clippy --locked -- --deny warnings
      - run: cargo build --locked
      - run: target/debug/fnd-gen check
      - run: target/debug/fnd-gen test
      - name: Install for Cursor, and uninstall
        env:
          HOME: ${{ runner.temp }}
          USERPROFILE: ${{ runner.temp }}
        run: |
          target/debug/fnd-gen install --target cursor
          target/debug/fnd-gen uninstall --target cursor
