find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('include'), end='')"
  OUTPUT_VARIABLE headers)
if(NOT EXISTS ${headers}/Python.h)
  # Systems keep these in a package that takes root to install. Those of any build of this version will do.
  set(version ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
  clustersim_download(headers-${version})
  set(Python_INCLUDE_DIR ${CLUSTERSIM_DOWNLOADS}/headers-${version}/include/python${version})
endif()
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
target_link_libraries(clustersim_python PRIVATE clustersim clustersim_math third_party::json)
add_dependencies(clustersim_python clustersim_simgrid)
# The work is done in the library, and the bindings compile much faster so.
target_compile_options(clustersim_python PRIVATE -O1)

set(package ${CMAKE_CURRENT_BINARY_DIR}/clustersim)
set_target_properties(clustersim_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR};$ORIGIN/${private_dir}")

if(SKBUILD)
  install(TARGETS clustersim_python LIBRARY DESTINATION . COMPONENT python)
  # nanobind and its hash table are compiled in.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "from importlib.metadata import files
print(*[file.locate() for file in files('nanobind') if file.name == 'LICENSE'], sep=';', end='')" OUTPUT_VARIABLE licences)
  foreach(licence ${licences})
    cmake_path(GET licence PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    install(FILES ${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/nanobind/${folder} COMPONENT python)
  endforeach()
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
