file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clustersim_cli ${sources})
add_executable(clustersim::program ALIAS clustersim_cli)
compile_in_batches(clustersim_cli)
target_link_libraries(clustersim_cli PRIVATE clustersim_tools third_party::boost third_party::cli11 third_party::fmt)
add_dependencies(clustersim_cli clustersim_simgrid)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(clustersim_cli PROPERTIES
  OUTPUT_NAME clustersim
  EXPORT_NAME program
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH "$ORIGIN/${library_from_program};$ORIGIN/${library_from_program}/clustersim")
install(TARGETS clustersim_cli EXPORT program COMPONENT program)
install(EXPORT program NAMESPACE clustersim:: DESTINATION ${package_dir} COMPONENT program)
export(EXPORT program NAMESPACE clustersim:: FILE ${staged_package_dir}/program.cmake)

set(completion ${PROJECT_SOURCE_DIR}/templates/completion)
install(FILES ${completion}/clustersim.bash RENAME clustersim
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(FILES ${completion}/clustersim.zsh RENAME _clustersim
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT program)
install(FILES ${completion}/clustersim.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d COMPONENT program)

set(module_dir ${CMAKE_INSTALL_DATADIR}/modulefiles/clustersim)
file(RELATIVE_PATH prefix_from_module /${module_dir} /)
configure_file(../packaging/modulefile.in modulefile @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile RENAME ${PROJECT_VERSION} DESTINATION ${module_dir} COMPONENT program)

set(manual_page ${PROJECT_BINARY_DIR}/clustersim.1)
set(manual_sources ${PROJECT_SOURCE_DIR}/packaging/manual.sh ${PROJECT_SOURCE_DIR}/packaging/clustersim.1.in)
add_custom_command(OUTPUT ${manual_page}
  COMMAND ${manual_sources} $<TARGET_FILE:clustersim_cli> ${manual_page}
  DEPENDS clustersim_cli ${manual_sources} VERBATIM)
add_custom_target(clustersim_manual ALL DEPENDS ${manual_page})
install(FILES ${manual_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT manual)
install(DIRECTORY ../docs ../examples TYPE DOC COMPONENT manual)
install(FILES ../README.md ../CHANGELOG.md ../CITATION.cff ../CONTRIBUTING.md ../LICENSE TYPE DOC COMPONENT manual)
