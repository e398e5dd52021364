# A toolchain file for building on Linux for 64-bit Windows. It reads two variables:
#   GPULA_MINGW           the C++ compiler, if not x86_64-w64-mingw32-g++ on the path
#   GPULA_WINDOWS_PYTHON  the folder of a Windows python.exe, for the extension. Its minor version
#                         must be that of the Python which runs the build.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
if(DEFINED ENV{GPULA_MINGW})
  set(CMAKE_CXX_COMPILER $ENV{GPULA_MINGW})
endif()

if(DEFINED ENV{GPULA_WINDOWS_PYTHON})
  file(GLOB python_library $ENV{GPULA_WINDOWS_PYTHON}/libs/python3??.lib)
  string(REGEX REPLACE ".*python([0-9]+).lib" "\\1" python_tag "${python_library}")
  set(PYBIND11_USE_CROSSCOMPILING ON)
  set(Python_INCLUDE_DIR $ENV{GPULA_WINDOWS_PYTHON}/include CACHE PATH "" FORCE)
  set(Python_LIBRARY ${python_library} CACHE FILEPATH "" FORCE)
  set(PYTHON_MODULE_EXTENSION .cp${python_tag}-win_amd64.pyd CACHE INTERNAL "")
  set(PYTHON_MODULE_DEBUG_POSTFIX "" CACHE INTERNAL "")
  set(PYTHON_IS_DEBUG OFF CACHE INTERNAL "")
endif()
