# A user's project that builds clustersim as a part of itself.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(clustersim GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(clustersim)

add_executable(own_scheduler ${clustersim_SOURCE_DIR}/examples/own_scheduler.cpp)
target_link_libraries(own_scheduler PRIVATE clustersim::clustersim)
