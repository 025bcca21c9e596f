cmake_minimum_required(VERSION 3.16)
project(plugin LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The hint is the clustersim that wrote this project. Choose another with -DCMAKE_PREFIX_PATH=FOLDER.
find_package(clustersim REQUIRED HINTS "@PACKAGE@")

add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE clustersim::clustersim)
set_target_properties(plugin PROPERTIES OUTPUT_NAME "@NAME@")

enable_testing()
add_executable(plugin_test plugin_test.cpp)
target_link_libraries(plugin_test PRIVATE clustersim::clustersim)
add_test(NAME start_times COMMAND plugin_test $<TARGET_FILE:plugin>)
if(TARGET clustersim::program)
  add_test(NAME in_the_program
    COMMAND clustersim::program run dragonfly-72 small --plugin $<TARGET_FILE:plugin> --scheduler "@NAME@")
endif()
