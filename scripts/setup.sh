# Sourced by the other scripts. Apart from system packages, all that they install goes under build/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
mkdir -p build/R

# In an ASCII locale R's check asks for en_US, which a bare system lacks.
export LC_ALL=C.UTF-8
export PATH="$PWD/build/venv/bin:/usr/lib/ccache:$PATH" R_LIBS="$PWD/build/R"
export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
# R builds the package in a new temporary folder each time; these let ccache see through that.
export CCACHE_DIR="${CCACHE_DIR:-$PWD/build/ccache}" CCACHE_BASEDIR="$PWD" CCACHE_NOHASHDIR=1

# Installs what gpula needs, PoCL for machines with no GPU, and any further Debian packages given.
install_system_packages() {
  local missing=() package
  for package in g++ cmake ninja-build ccache libviennacl-dev opencl-c-headers ocl-icd-libopencl1 \
    pocl-opencl-icd r-base-dev r-cran-rcpp python3-dev python3-venv "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing system packages: ${missing[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >build/apt.log
}

# Installs conda-forge's packages, with any options of micromamba, in the folder $tools/$1.
tools=$PWD/build/tools
conda_prefix() {
  [[ -d $tools/$1/conda-meta ]] || micromamba create --quiet --yes --override-channels \
    --channel conda-forge --prefix "$tools/$1" "${@:2}" >/dev/null
}

# Installs what cmake/windows.cmake needs for the version of Python given, and names it.
use_windows_tools() {
  conda_prefix mingw gxx_win-64=14
  conda_prefix "windows-python-$1" --platform win-64 "python=$1"
  export GPULA_MINGW=$tools/mingw/bin/x86_64-w64-mingw32-g++
  export GPULA_WINDOWS_PYTHON=$tools/windows-python-$1
}

# The first argument is ".", or that with extras, and the second the compiler's optimisation.
install_python_package() {
  echo "Installing the Python package and its dependencies in build/venv"
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  pip install --quiet --disable-pip-version-check --config-settings build-dir=build/python \
    --config-settings cmake.define.CMAKE_CXX_FLAGS_RELEASE="${2:--O3} -DNDEBUG" "$1"
}

install_r_package() {
  echo "Installing the R package in build/R"
  R CMD INSTALL --library=build/R . >build/r-install.log 2>&1 || {
    cat build/r-install.log
    return 1
  }
}

build_r_tarball() {
  (cd build && rm -f gpula_*.tar.gz && CCACHE_BASEDIR="${TMPDIR:-/tmp}" R CMD build ..)
}

# Checks that tarball in the folder given. Further arguments go to the check.
check_r_tarball() {
  local folder=$1
  # An empty local repository keeps the check off the network.
  mkdir -p "$folder/repository/src/contrib" && touch "$folder/repository/src/contrib/PACKAGES"
  echo "options(repos = c(CRAN = 'file://$folder/repository'))" >"$folder/Rprofile"
  R_PROFILE_USER="$folder/Rprofile" _R_CHECK_CRAN_INCOMING_=false _R_CHECK_SYSTEM_CLOCK_=false \
    _R_CHECK_TESTS_NLINES_=0 NOT_CRAN=true \
    R CMD check --as-cran --no-manual --output="$folder" "${@:2}" build/gpula_*.tar.gz
  diff /dev/null <(grep '^Status: .*WARNING' "$folder/gpula.Rcheck/00check.log")
}
