# A project of its own: copy this folder, and build it against an installed clustersim.
cmake_minimum_required(VERSION 3.16)
project(clustersim_examples LANGUAGES CXX)
find_package(clustersim REQUIRED)

foreach(program own_scheduler own_placement stepping)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE clustersim::clustersim)
endforeach()

# This one is a SimGrid program too, and SimGrid's headers need those of Boost.
find_path(BOOST_HEADERS boost/intrusive_ptr.hpp)
if(BOOST_HEADERS)
  add_executable(s4u_actor s4u_actor.cpp)
  target_include_directories(s4u_actor SYSTEM PRIVATE ${BOOST_HEADERS})
  target_link_libraries(s4u_actor PRIVATE clustersim::clustersim clustersim::simgrid)
endif()

foreach(plugin congestion_plugin policies_plugin power_plugin router_plugin skeleton_plugin)
  add_library(${plugin} MODULE ${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE clustersim::clustersim)
endforeach()
