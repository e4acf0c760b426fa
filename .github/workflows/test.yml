name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions: { contents: read }

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - name: Allow user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the corpus
        run: |
          corpus=$RUNNER_TEMP/corpus
          while read -r name repository commit; do
            git clone --quiet --bare "https://github.com/$repository" "$corpus/$name.git"
            git -C "$corpus/$name.git" archive --prefix "$name/" --output "$corpus/$name.tar.gz" "$commit"
          done <<'END'
          wshobson-agents wshobson/agents 367cb6a4
          superpowers obra/superpowers 44c9b2d6
          mattpocock-skills mattpocock/skills ed37663c
          claude-plugins-official anthropics/claude-plugins-official 340e33ae
          END
          echo "SKILLKEEP_CORPUS=$corpus" >> "$GITHUB_ENV"
      - run: .ci/run

  forced-platforms:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/setup --tests && scripts/platforms

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/setup && npm --prefix ui test
      - run: cargo build --workspace --locked
      - run: cargo test --workspace --locked --test everywhere
