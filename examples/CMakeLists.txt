# A project of its own: copy this folder, and build it against an installed clustersim.
cmake_minimum_required(VERSION 3.16)
project(clustersim_examples LANGUAGES CXX)
find_package(clustersim REQUIRED)

foreach(program own_scheduler own_placement stepping)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE clustersim::clustersim)
endforeach()

foreach(plugin policies_plugin power_plugin router_plugin skeleton_plugin)
  add_library(${plugin} MODULE ${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE clustersim::clustersim)
endforeach()
