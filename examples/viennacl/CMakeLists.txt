# After `cmake --install` of gpula: cmake -S . -B build -DCMAKE_PREFIX_PATH=<its prefix>
cmake_minimum_required(VERSION 3.18)
project(viennacl-example LANGUAGES CXX)

find_package(gpula CONFIG REQUIRED)
add_executable(viennacl-example main.cpp)
target_link_libraries(viennacl-example PRIVATE gpula::gpula)
