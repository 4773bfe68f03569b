name: release
on:
  push:
    tags: ["fnd--v*"]
permissions:
  contents: read
concurrency: release
jobs:
  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x86_64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin-aarch64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: windows-x86_64, runner: windows-2025, target: x86_64-pc-windows-msvc, ending: .exe }
          - { platform: windows-aarch64, runner: windows-2025, target: aarch64-pc-windows-msvc, ending: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      ENDING: ${{ matrix.ending }}
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      # `fnd-gen init --release` writes this into other authors' workflows.
      FND_GEN_REPOSITORY: ${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >> "$GITHUB_ENV"
      - if: runner.os == 'Windows'
        # The programs then need no Visual C++ runtime on the user's machine.
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >> "$GITHUB_ENV"
      - run: |
          rustup target add "$TARGET"
          scripts/build-programs programs "$TARGET"
          mkdir assets
          for source in src/bin/*.rs; do
            program=$(basename "$source" .rs)
            cp "programs/$program$ENDING" "assets/$program-$PLATFORM$ENDING"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: assets
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/assets
          merge-multiple: true
      - name: Check the release, and assemble it
        run: |
          scripts/npm-packages "$RUNNER_TEMP/assets" "$RUNNER_TEMP/npm"
          scripts/release-assets "$RUNNER_TEMP/assets" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
          FND_GEN_RELEASE="file://$RUNNER_TEMP/assets" scripts/install.sh --dir "$RUNNER_TEMP/bin"
          test "$("$RUNNER_TEMP/bin/fnd-gen" --version)" = "fnd-gen ${GITHUB_REF_NAME#fnd--v}"
          "$RUNNER_TEMP/bin/fnd-gen" check --release
          "$RUNNER_TEMP/bin/fnd-gen" dist --branch dist --binaries "$RUNNER_TEMP/assets"
      - name: Publish
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md." "$RUNNER_TEMP"/assets/*
          git push --force origin dist 'refs/heads/dist--*' 'refs/tags/dist--*'
      - name: Publish to npm, if the repository has a token for it
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        # The platforms' packages go first, since the main one depends on them.
        run: |
          [ -n "$NPM_TOKEN" ] || exit 0
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for package in "$RUNNER_TEMP"/npm/fnd-gen-[a-z]*.tgz "$RUNNER_TEMP"/npm/fnd-gen-[0-9]*.tgz; do
            npm publish "$package"
          done
