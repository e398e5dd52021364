find_path(CATCH2_INCLUDE_DIR catch2/catch.hpp REQUIRED)

add_library(test_main STATIC main.cpp)
target_include_directories(test_main PUBLIC . ${PROJECT_SOURCE_DIR}/cpp)
target_include_directories(test_main SYSTEM PUBLIC ${CATCH2_INCLUDE_DIR} ${OPENCL_INCLUDE_DIR}
                                                   ${VIENNACL_INCLUDE_DIR})
target_compile_definitions(test_main PUBLIC CATCH_CONFIG_FAST_COMPILE)
target_link_libraries(test_main PUBLIC gpula)

# One program for each folder: runtime/ becomes test_runtime.
foreach(part runtime array algorithms linalg)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  if(sources)
    add_executable(test_${part} ${sources})
    target_link_libraries(test_${part} PRIVATE test_main)
    add_test(NAME ${part} COMMAND test_${part})
  endif()
endforeach()
