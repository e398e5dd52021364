add_executable(doctor doctor.cpp)
target_link_libraries(doctor PRIVATE gpula)

add_library(mock SHARED mock.cpp)
set_target_properties(mock PROPERTIES PREFIX "")
target_include_directories(mock SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(mock PRIVATE -static)
