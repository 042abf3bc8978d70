name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64-gnu, os: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, os: ubuntu-22.04-arm }
          - { platform: linux-x64-musl, os: ubuntu-22.04, alpine: true }
          - { platform: linux-arm64-musl, os: ubuntu-22.04-arm, alpine: true }
          - { platform: darwin-x64, os: macos-15-intel }
          - { platform: darwin-arm64, os: macos-15 }
    runs-on: ${{ matrix.os }}
    env:
      PLATFORM: ${{ matrix.platform }}
      # `npm ci` builds, through `prepare`.
      BUILD: npm ci && node scripts/pack.mjs tarballs && node -e 'require("./bindings-node")'
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: ${{ !matrix.alpine }}
        run: rustup update stable && sh -c "$BUILD"
      # A library cannot link the C runtime statically, which is the default on musl.
      - if: ${{ matrix.alpine }}
        run: |
          docker run --rm -v "$PWD:/src" -w /src -e BUILD -e RUSTFLAGS="-C target-feature=-crt-static" rust:alpine \
            sh -c "apk add build-base nodejs npm && $BUILD"
      - run: |
          mkdir release
          cp bindings-node/runner-kit.node LICENSE "npm/$PLATFORM/"
          npm pack --pack-destination release "./npm/$PLATFORM"
          cp tarballs/runner-kit-*.tgz "release/runner-kit-$PLATFORM.tgz"
      - if: ${{ matrix.platform == 'linux-x64-gnu' }}
        run: cp tarballs/packages/*.tgz release/
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: release

  publish:
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tgz --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
