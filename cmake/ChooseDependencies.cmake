# Decides where the libraries come from, and downloads them if need be. It runs before project(), since downloaded
# libraries bring their compiler.
set(CLUSTERSIM_DEPENDENCIES auto CACHE STRING
  "Where the libraries come from: system, download, or auto for the system's if it has them all")
set(default_downloads ${CMAKE_CURRENT_BINARY_DIR}/downloads)
if(NOT "$ENV{CLUSTERSIM_DOWNLOADS}" STREQUAL "")
  file(REAL_PATH $ENV{CLUSTERSIM_DOWNLOADS} default_downloads BASE_DIRECTORY $ENV{PWD})
endif()
set(CLUSTERSIM_DOWNLOADS ${default_downloads} CACHE PATH "The folder for downloaded tools and libraries")

# Does nothing until a compiler is known.
function(clustersim_check_compiler)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
    message(FATAL_ERROR "clustersim needs GCC 11 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
      "Name a later one, or link to an installed wheel or tarball, which GCC 10 can do.")
  endif()
endfunction()

# clustersim_download(PART...) runs dependencies/download.sh, which names the parts.
function(clustersim_download)
  execute_process(RESULT_VARIABLE failed COMMAND ${CMAKE_COMMAND} -E env PYTHON=${Python_EXECUTABLE}
    bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../dependencies/download.sh ${CLUSTERSIM_DOWNLOADS} ${ARGN})
  if(failed)
    message(FATAL_ERROR "The download failed. On a machine without a network, install a wheel or the tarball, or "
      "install the libraries that docs/building.md lists.")
  endif()
endfunction()

# Sets `result` to what the system lacks. Looking for libraries needs a compiler, so a project of its own does it.
function(clustersim_probe_system result)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name ${names} CMAKE_CXX_COMPILER CMAKE_PREFIX_PATH)
    get_property(type CACHE ${name} PROPERTY TYPE)
    if(DEFINED ${name} AND NOT type MATCHES "INTERNAL|STATIC")
      string(APPEND settings "set([==[${name}]==] [==[${${name}}]==] CACHE STRING \"\")\n")
    endif()
  endforeach()
  file(REMOVE_RECURSE ${probe})
  file(WRITE ${probe}/settings.cmake "${settings}")
  file(WRITE ${probe}/missing.txt "a working C++ compiler for ${CMAKE_GENERATOR}")
  execute_process(OUTPUT_FILE ${probe}/output.txt ERROR_FILE ${probe}/output.txt
    COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -C ${probe}/settings.cmake
      -S ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe -B ${probe})
  file(READ ${probe}/missing.txt missing)
  set(${result} "${missing}" PARENT_SCOPE)
endfunction()

clustersim_check_compiler()
if(CLUSTERSIM_DEPENDENCIES STREQUAL auto)
  clustersim_probe_system(missing)
  if(missing)
    message(NOTICE "This system lacks ${missing}.\n"
      "clustersim therefore downloads its tools and libraries into ${CLUSTERSIM_DOWNLOADS}.")
    set(CLUSTERSIM_DEPENDENCIES download)
  else()
    set(CLUSTERSIM_DEPENDENCIES system)
  endif()
endif()

if(CLUSTERSIM_DEPENDENCIES STREQUAL download)
  clustersim_download(libraries)
  # A project that includes this one has chosen its compiler. CXX does not count, since a cluster's modules set it.
  if(NOT CMAKE_CXX_COMPILER)
    file(GLOB compiler ${CLUSTERSIM_DOWNLOADS}/toolchain/bin/*-g++)
    set(CMAKE_CXX_COMPILER ${compiler} CACHE FILEPATH "The C++ compiler")
  endif()
elseif(NOT CLUSTERSIM_DEPENDENCIES STREQUAL system)
  message(FATAL_ERROR "CLUSTERSIM_DEPENDENCIES is '${CLUSTERSIM_DEPENDENCIES}'; choose from auto, system, download")
endif()
# Only now, so that a build folder whose download failed looks at the system again.
set_property(CACHE CLUSTERSIM_DEPENDENCIES PROPERTY VALUE ${CLUSTERSIM_DEPENDENCIES})
