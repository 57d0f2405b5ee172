# A tag such as v0.1.0 makes a draft release with the programs, the wheels and the sdist.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.94"

jobs:
  build:
    strategy:
      matrix:
        include:
          # Against glibc 2.17, so that they run on old clusters.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: ".2.17", wheel: --zig --compatibility manylinux2014 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, glibc: ".2.17", wheel: --zig --compatibility manylinux2014 }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, exe: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # With the C runtime inside, the program needs nothing installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: python -m pip install --upgrade pip 'maturin[zig]' cargo-zigbuild

      - name: Build the program
        run: cargo ${{ matrix.glibc && 'zigbuild' || 'build' }} --locked --release --target ${{ matrix.target }}${{ matrix.glibc }}
      - name: Try it, and pack it
        run: |
          program=target/$TARGET/release/karlin${{ matrix.exe }}
          "$program" blastp -query examples/protein_queries.fa -subject examples/protein_subjects.fa -outfmt 6 | grep FOLD
          mkdir dist "karlin-$TARGET"
          cp -R "$program" README.md CHANGELOG.md LICENSE-* docs examples workflow "karlin-$TARGET"
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile -c "dist/karlin-$TARGET.zip" "karlin-$TARGET"
          else
            tar -czf "dist/karlin-$TARGET.tar.gz" "karlin-$TARGET"
          fi

      - name: Build the wheel
        run: maturin build --release --target "$TARGET" --out dist ${{ matrix.wheel }}
      - name: Test it
        run: |
          pip install --group test dist/*.whl
          pytest

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: pipx run maturin sdist --out dist
      - name: Check that the tag is the version
        run: test -f "dist/karlin-${GITHUB_REF_NAME#v}.tar.gz"
      - run: sha256sum -- * >SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
