# Each rule has a component, so that a part can be installed alone: library, data, development, and in apps/ program
# and manual.
include(CMakePackageConfigHelpers)

set(private_dir ${CMAKE_INSTALL_LIBDIR}/clustersim)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/clustersim)
# The build tree has the package too, in the same place relative to the library.
get_target_property(staged_package_dir clustersim LIBRARY_OUTPUT_DIRECTORY)
string(APPEND staged_package_dir /cmake/clustersim)

install(TARGETS clustersim EXPORT clustersim LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(TARGETS clustersim_simgrid DESTINATION ${private_dir} COMPONENT library)
install(DIRECTORY platforms traces applications templates DESTINATION ${CMAKE_INSTALL_DATADIR}/clustersim COMPONENT data)
install(DIRECTORY include/clustersim TYPE INCLUDE COMPONENT development)

install(EXPORT clustersim NAMESPACE clustersim:: FILE library.cmake DESTINATION ${package_dir} COMPONENT development)
export(EXPORT clustersim NAMESPACE clustersim:: FILE ${staged_package_dir}/library.cmake)
configure_file(cmake/clustersimConfig.cmake.in ${staged_package_dir}/clustersimConfig.cmake @ONLY)
write_basic_package_version_file(${staged_package_dir}/clustersimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

if(CLUSTERSIM_DEPENDENCIES STREQUAL download)
  install(FILES ${carried_libraries} DESTINATION ${private_dir} COMPONENT library)
  install(DIRECTORY ${libraries}/licences TYPE DOC COMPONENT library)
  install(DIRECTORY ${simgrid_headers}/ DESTINATION ${private_dir}/include COMPONENT development)
  cmake_path(GET simgrid_library FILENAME simgrid_file)
  set(simgrid_library "\${CMAKE_CURRENT_LIST_DIR}/../../clustersim/${simgrid_file}")
  set(simgrid_headers "\${CMAKE_CURRENT_LIST_DIR}/../../clustersim/include")
endif()
configure_file(cmake/clustersimConfig.cmake.in installed/clustersimConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed/clustersimConfig.cmake ${staged_package_dir}/clustersimConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT development)
