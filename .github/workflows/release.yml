# A version tag makes a draft release. docs/development/releasing.md says what it holds.
name: Release

on:
  push:
    tags: ["v*"]

permissions: { contents: read }

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest system with WebKitGTK 4.1, since a package needs the C library that it was built with.
          - { system: ubuntu-22.04, kinds: "deb,appimage" }
          - { system: macos-latest, kinds: "app,dmg" }
          - { system: macos-15-intel, kinds: "app,dmg" }
          - { system: windows-latest, kinds: nsis }
    runs-on: ${{ matrix.system }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/package ${{ matrix.kinds }}
        env:
          SKILLKEEP_RELEASE_URL: ${{ vars.SKILLKEEP_RELEASE_URL }}
          SKILLKEEP_RELEASE_KEY: ${{ vars.SKILLKEEP_RELEASE_KEY }}
          TAURI_SIGNING_PRIVATE_KEY: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY }}
          TAURI_SIGNING_PRIVATE_KEY_PASSWORD: ${{ secrets.TAURI_SIGNING_PRIVATE_KEY_PASSWORD }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/release/dist/
          if-no-files-found: error

  draft:
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions: { contents: write }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true, path: dist }
      - run: |
          scripts/describe-release dist "${GITHUB_REF_NAME#v}" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
