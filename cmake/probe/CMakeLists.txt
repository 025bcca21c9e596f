# Writes what the system lacks for a build to missing.txt.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "a working installation of one of the libraries")
include(../SystemLibraries.cmake)
file(WRITE ${PROJECT_BINARY_DIR}/missing.txt "${missing}")
