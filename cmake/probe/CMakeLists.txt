# Writes what the system lacks for a build to missing.txt.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
  file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "GCC 11 or later")
  return()
endif()

file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "a working copy of a library (see ${PROJECT_BINARY_DIR}/output.txt)")
include(../SystemLibraries.cmake)
file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "${missing}")
