# Sourced by dist, which sets dist, work and sources: the wheels for Linux and Windows.
# shellcheck shell=bash disable=SC2154
read -ra pythons <<<"${GPULA_PYTHONS:-3.10 3.11 3.12 3.13 3.14}"

fail() {
  echo "scripts/dist: $1" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
logged() {
  "${@:2}" >"$work/$1.log" 2>&1 || {
    cat "$work/$1.log"
    return 1
  }
}

# Builds for the Python given, with any further options of pip, and unpacks to $work/wheel for
# the last touches. Every build has the same folder, so that ccache compiles the core only once.
build_and_unpack() {
  conda_prefix "python-$1" "python=$1" pip
  rm -rf "$work"/{objects,built,unpacked,wheel}
  CXXFLAGS="${CXXFLAGS:--O3} -DNDEBUG" CMAKE_CXX_COMPILER_LAUNCHER=ccache logged wheel \
    "$tools/python-$1/bin/python" -m pip wheel --verbose --no-deps --wheel-dir "$work/built" \
    --config-settings build-dir="$work/objects" --config-settings cmake.build-type=None \
    --config-settings install.strip=true "${@:2}" "$sources"
  wheel unpack --dest "$work/unpacked" "$work"/built/*.whl >/dev/null
  mv "$work"/unpacked/* "$work/wheel"
  rm "$work"/built/*.whl
  install -D -m 644 -t "$work/wheel/gpula/licences/pybind11" \
    "$work"/venv/lib/python*/site-packages/pybind11-*.dist-info/licenses/LICENSE
}

make_linux() {
  conda_prefix manylinux gxx_linux-64=14 sysroot_linux-64=2.17
  export CXX=$tools/manylinux/bin/x86_64-conda-linux-gnu-g++
  # Old systems have an old C++ runtime, and ours must stay hidden from drivers and other modules.
  export LDFLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"
  local version
  for version in "${pythons[@]}"; do
    build_and_unpack "$version"
    # The compiler leaves its own folder there.
    patchelf --remove-rpath "$work"/wheel/gpula/{_core.*.so,gpula-probe}
    wheel pack --dest-dir "$work/built" "$work/wheel" >/dev/null
    logged auditwheel auditwheel repair --plat manylinux_2_17_x86_64 --only-plat \
      --wheel-dir "$dist" "$work"/built/*.whl
  done
}

make_windows() {
  local version
  for version in "${pythons[@]}"; do
    use_windows_tools "$version"
    CXX=$GPULA_MINGW build_and_unpack "$version" \
      --config-settings cmake.define.CMAKE_TOOLCHAIN_FILE="$sources/cmake/windows.cmake"
    # The threads library is linked in, and its notice opens its header.
    mkdir "$work/wheel/gpula/licences/winpthreads"
    sed '/^#/,$d' "$tools/mingw/x86_64-w64-mingw32/sysroot/usr/include/pthread.h" \
      >"$work/wheel/gpula/licences/winpthreads/LICENSE"
    wheel pack --dest-dir "$work/built" "$work/wheel" >/dev/null
    wheel tags --remove --platform-tag win_amd64 "$work"/built/*.whl >/dev/null
    mv "$work"/built/*.whl "$dist"
  done
}
