cmake_minimum_required(VERSION 3.18)

file(STRINGS DESCRIPTION version_line REGEX "^Version:")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(gpula VERSION ${version} LANGUAGES CXX)

if(MSVC)
  message(FATAL_ERROR "On Windows, gpula needs MinGW-w64's GCC, as in Rtools or MSYS2's UCRT64.")
endif()

option(GPULA_BUILD_TESTS "Build the C++ tests" OFF)
option(GPULA_DOWNLOAD_HEADERS "Fetch the headers that neither the sources nor the system have" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# R and Python can each hold a copy of the core in one process, so the two must share no symbol.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include(cmake/headers.cmake)
set_source_files_properties(cpp/fourier/vkfft.cpp PROPERTIES COMPILE_OPTIONS "${vkfft_options}")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS kernels/*.cl)
set(embedded_kernels ${PROJECT_BINARY_DIR}/embedded_kernels.cpp)
add_custom_command(
  OUTPUT ${embedded_kernels}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${embedded_kernels}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernels} cmake/embed_kernels.cmake
  COMMENT "Embedding kernels")

# A file whose name starts with a system's is built for that system alone.
if(WIN32)
  set(other_systems "linux|macos|posix")
elseif(APPLE)
  set(other_systems "linux|windows")
else()
  set(other_systems "macos|windows")
endif()

# The core looks for this program beside its own binary, so programs share one folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} cpp/os/*probe.cpp)
list(FILTER parts EXCLUDE REGEX "/(${other_systems})")
add_executable(gpula-probe ${parts})
target_include_directories(gpula-probe SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_include_directories(gpula-probe PRIVATE cpp)
# It must take the C++ runtime that its caller names, so it uses none and is linked to none.
target_compile_options(gpula-probe PRIVATE -fno-exceptions)
if(WIN32)
  target_link_options(gpula-probe PRIVATE -municode -static)
elseif(NOT APPLE)
  target_link_options(gpula-probe PRIVATE LINKER:--as-needed)
endif()
target_link_libraries(gpula-probe PRIVATE ${CMAKE_DL_LIBS})

# The files of vcl/ configure ViennaCL differently, so each stands alone.
file(GLOB sources CONFIGURE_DEPENDS cpp/vcl/*.cpp cpp/fourier/vkfft.cpp)
# Parsing the standard headers once for a folder more than halves an installation's time. Unlike
# those of UNITY_BUILD, these files hold no absolute path, so ccache serves R's temporary builds.
foreach(folder base os discovery device doctor array lazy ops fourier ozaki gemm factor spectral
               stats sparse warm_up benchmark)
  file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/cpp cpp/${folder}/*.cpp)
  list(FILTER parts EXCLUDE REGEX "(probe|vkfft).cpp$|/(${other_systems})")
  list(TRANSFORM parts REPLACE ".+" "#include \"\\0\"\n")
  list(JOIN parts "" includes)
  file(GENERATE OUTPUT folders/${folder}.cpp CONTENT "${includes}")
  list(APPEND sources ${PROJECT_BINARY_DIR}/folders/${folder}.cpp)
endforeach()
add_library(gpula STATIC ${sources} ${embedded_kernels})
add_dependencies(gpula gpula-probe)
target_include_directories(gpula PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
                                        $<INSTALL_INTERFACE:include> PRIVATE cpp kernels)
target_include_directories(gpula SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR} ${VIENNACL_INCLUDE_DIR})
target_compile_definitions(gpula PRIVATE GPULA_VERSION="${PROJECT_VERSION}")
target_compile_options(gpula PRIVATE -Wall -Wextra)
target_compile_features(gpula PUBLIC cxx_std_17)
target_link_libraries(gpula PUBLIC -pthread ${CMAKE_DL_LIBS})
if(WIN32)
  # Users have none of MinGW's libraries, and a whole folder passes an object's 32,767 sections.
  target_link_libraries(gpula PUBLIC -static setupapi cfgmgr32)
  target_compile_options(gpula PUBLIC -Wa,-mbig-obj)
elseif(APPLE)
  # ViennaCL and VkFFT ask for Apple's headers, which would clash with Khronos's.
  foreach(header cl.h opencl.h)
    file(GENERATE OUTPUT khronos/OpenCL/${header} CONTENT "#include <CL/cl.h>\n")
  endforeach()
  target_include_directories(gpula PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/khronos>)
endif()

if(SKBUILD)
  add_subdirectory(python)
else()
  install(TARGETS gpula EXPORT gpula ARCHIVE DESTINATION lib)
  install(TARGETS gpula-probe DESTINATION bin)
  install(DIRECTORY cpp/include/gpula DESTINATION include)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/headers/ DESTINATION include OPTIONAL)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/licences DESTINATION share/gpula OPTIONAL)
  install(EXPORT gpula FILE gpulaConfig.cmake NAMESPACE gpula:: DESTINATION lib/cmake/gpula)
endif()
if(GPULA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
