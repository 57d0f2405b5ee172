# Sourced with `triple` set. Puts on PATH a Rust that can build for it, from conda-forge where
# there is micromamba, or else from rustup.

fail() {
  echo "$0: $1" >&2
  exit 1
}

has_library() { [[ -d $(rustc --print target-libdir --target "$triple") ]]; }

# A standard library serves only the compiler that built it, so both come from conda-forge.
# One folder serves all targets, which then share the builds of macros and build scripts.
use_conda_forge() {
  local prefix=${CARGO_TARGET_DIR:-$PWD/target}/conda-rust version
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  # Its dependencies are a second C compiler, which is not needed.
  local packages=(rust rust-std-{"$(uname -m)"-unknown-linux-gnu,aarch64-unknown-linux-gnu,x86_64-pc-windows-msvc})
  [[ -d $prefix/lib/rustlib/$triple ]] ||
    micromamba create -q -y --no-deps -p "$prefix" -c conda-forge "${packages[@]/%/=$version}"
  export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=$prefix/target
}

if ! has_library; then
  if command -v micromamba >/dev/null; then use_conda_forge; else rustup target add "$triple"; fi
fi
has_library || fail "Rust's library for $triple is missing"
