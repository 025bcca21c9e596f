# scikit-build-core names the stable ABI's component when it tags the wheel abi3, so that module and tag agree.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3.1 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# Linked statically, nanobind needs no package at run time. The domain keeps our settings from others' extensions.
nanobind_add_module(clustersim_python STABLE_ABI NB_STATIC NB_DOMAIN clustersim
  NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP PROTECT_STACK ${sources})
# Its own sources are not written to our warnings.
get_target_property(nanobind_library clustersim_python LINK_LIBRARIES)
target_compile_options(${nanobind_library} PRIVATE -w)
target_include_directories(clustersim_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(clustersim_python PRIVATE clustersim)
add_dependencies(clustersim_python clustersim_simgrid)
# The work is done in the library, and the bindings compile much faster so.
target_compile_options(clustersim_python PRIVATE -O1)

set(package ${CMAKE_CURRENT_BINARY_DIR}/clustersim)
set_target_properties(clustersim_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")

if(SKBUILD)
  # A wheel cannot hold the link from the library's short name to its full one, and would get two copies.
  get_target_property(soversion clustersim SOVERSION)
  set_target_properties(clustersim PROPERTIES VERSION ${soversion})
  install(TARGETS clustersim_python LIBRARY DESTINATION . COMPONENT python)
else()
  # Makes the package importable from the build folder, with edits to the Python files in effect at once.
  file(MAKE_DIRECTORY ${package})
  file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/clustersim clustersim/*)
  foreach(part ${parts})
    if(NOT part STREQUAL __pycache__)
      file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/clustersim/${part} ${package}/${part} SYMBOLIC)
    endif()
  endforeach()
endif()
