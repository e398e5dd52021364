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

conda_prefix() {
  [[ -d $work/$1/conda-meta ]] || logged micromamba \
    micromamba create --yes --override-channels --channel conda-forge --prefix "$work/$1" "${@:2}"
}

# Builds for the Python given, with any further options of pip, and unpacks to $work/wheel for
# the last touches. Every build has the same folder, so that ccache compiles the core only once.
build_and_unpack() {
  conda_prefix "python-$1" "python=$1" pip
  rm -rf "$work"/{objects,built,unpacked,wheel}
  CXXFLAGS="${CXXFLAGS:--O3} -DNDEBUG" CMAKE_CXX_COMPILER_LAUNCHER=ccache logged wheel \
    "$work/python-$1/bin/python" -m pip wheel --verbose --no-deps --wheel-dir "$work/built" \
    --config-settings build-dir="$work/objects" --config-settings cmake.build-type=None \
    --config-settings install.strip=true "${@:2}" "$sources"
  wheel unpack --dest "$work/unpacked" "$work"/built/*.whl >/dev/null
  mv "$work"/unpacked/* "$work/wheel"
  rm "$work"/built/*.whl
  install -D -m 644 -t "$work/wheel/gpula/licences/pybind11" \
    "$work"/venv/lib/python*/site-packages/pybind11-*.dist-info/licenses/LICENSE
}

make_linux() {
  conda_prefix linux gxx_linux-64=14 sysroot_linux-64=2.17
  export CXX=$work/linux/bin/x86_64-conda-linux-gnu-g++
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
  conda_prefix windows gxx_win-64=14
  export CXX=$work/windows/bin/x86_64-w64-mingw32-g++ LDFLAGS=-static
  local version python settings=$work/windows-python.cmake
  for version in "${pythons[@]}"; do
    conda_prefix "windows-python-$version" --platform win-64 --no-deps "python=$version"
    python=$work/windows-python-$version
    # That Python cannot run here to say these things itself.
    cat >"$settings" <<END
set(CMAKE_SYSTEM_NAME Windows CACHE STRING "")
set(CMAKE_SYSTEM_PROCESSOR AMD64 CACHE STRING "")
set(PYBIND11_USE_CROSSCOMPILING ON CACHE BOOL "")
set(Python_INCLUDE_DIR "$python/include" CACHE PATH "" FORCE)
set(Python_LIBRARY "$python/libs/python${version/./}.lib" CACHE FILEPATH "" FORCE)
set(PYTHON_MODULE_EXTENSION .cp${version/./}-win_amd64.pyd CACHE INTERNAL "")
set(PYTHON_MODULE_DEBUG_POSTFIX "" CACHE INTERNAL "")
set(PYTHON_IS_DEBUG OFF CACHE INTERNAL "")
END
    CXXFLAGS="${CXXFLAGS:--O3} -DMS_WIN64" build_and_unpack "$version" \
      --config-settings cmake.define.CMAKE_TOOLCHAIN_FILE="$settings"
    # The threads library is linked in, and its notice opens its header.
    mkdir "$work/wheel/gpula/licences/winpthreads"
    sed '/^#/,$d' "$work/windows/x86_64-w64-mingw32/sysroot/usr/include/pthread.h" \
      >"$work/wheel/gpula/licences/winpthreads/LICENSE"
    wheel pack --dest-dir "$work/built" "$work/wheel" >/dev/null
    wheel tags --remove --platform-tag win_amd64 "$work"/built/*.whl >/dev/null
    mv "$work"/built/*.whl "$dist"
  done
}
