set(python_parts Development.Module)
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND python_parts Interpreter)
endif()
find_package(Python COMPONENTS ${python_parts})
if(NOT Python_FOUND)
  message(FATAL_ERROR "gpula needs Python's headers. On Debian or Ubuntu: "
                      "sudo apt-get install python3-dev")
endif()
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS glue/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE gpula)
target_compile_options(_core PRIVATE -Wall -Wextra)

install(TARGETS _core gpula-probe DESTINATION gpula)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/inst/include DESTINATION gpula)
install(DIRECTORY ${PROJECT_BINARY_DIR}/licences DESTINATION gpula OPTIONAL)
if(WIN32)
  # Before 3.12, Python's headers define this only for Microsoft's compiler.
  target_compile_definitions(_core PRIVATE MS_WIN64=)
endif()
