include(tools.cmake)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC clustersim_tools Catch2::Catch2 rapidcheck third_party::fmt third_party::json)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
  target_link_libraries(test_support PUBLIC Catch2::Catch2WithMain)
endif()
add_dependencies(test_support clustersim_simgrid)
# Optimising Catch2's macros takes longer than running them.
target_compile_options(test_support PUBLIC -O0)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")

# One program per folder. Cases tagged [data] read the public data sets in $CLUSTERSIM_DATA.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  compile_in_batches(${folder}_tests)
  target_link_libraries(${folder}_tests PRIVATE test_support)
  add_test(NAME ${folder} COMMAND ${folder}_tests "~[data]")
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/data_test.cpp)
    add_test(NAME ${folder}_data COMMAND ${folder}_tests "[data]")
    set_tests_properties(${folder}_data PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endforeach()

foreach(plugin faulty future old_strings checked_containers other_release)
  add_library(${plugin} MODULE cli/plugins/${plugin}.cpp)
  target_link_libraries(${plugin} PRIVATE clustersim)
endforeach()
add_dependencies(bench_tests clustersim_cli)
add_dependencies(centre_tests clustersim_cli)
add_dependencies(calibrate_tests clustersim_cli)
add_dependencies(congestion_tests clustersim_cli)
add_dependencies(defaults_tests clustersim_cli)
add_dependencies(import_tests clustersim_cli)
add_dependencies(otf2_tests clustersim_cli)
add_dependencies(manager_tests clustersim_cli)
add_dependencies(predict_tests clustersim_cli)
add_dependencies(probes_tests clustersim_cli)
add_dependencies(recordings_tests clustersim_cli)
add_dependencies(ranks_tests clustersim_cli)
add_dependencies(simgrid_tests clustersim_cli)
add_dependencies(storage_tests clustersim_cli)
add_dependencies(sweep_tests clustersim_cli faulty)
add_dependencies(cli_tests clustersim_cli faulty future old_strings checked_containers other_release)

target_link_libraries(otf2_tests PRIVATE third_party::otf2)
target_link_libraries(s4u_tests PRIVATE third_party::simgrid)
add_executable(simgrid_energy power/peer/simgrid_energy.cpp)
target_link_libraries(simgrid_energy PRIVATE third_party::simgrid)
add_dependencies(power_tests simgrid_energy)

if(CLUSTERSIM_DEPENDENCIES STREQUAL download)
  set(downloaded_boost -DBOOST_HEADERS=${libraries}/include)
endif()
add_test(NAME package COMMAND
  ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
  -G ${CMAKE_GENERATOR} -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
  "-DCMAKE_CXX_FLAGS=-Wall -Werror ${CMAKE_CXX_FLAGS}" ${downloaded_boost})

add_test(NAME downloads COMMAND
  ${CMAKE_CURRENT_SOURCE_DIR}/package/downloads.sh ${PROJECT_SOURCE_DIR}/dependencies/download.sh)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT_MODIFICATION "${test_path}")

# Never built here, but listed in compile_commands.json for the linter.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp ${PROJECT_SOURCE_DIR}/templates/*/*.cpp)
add_library(examples_for_lint OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples_for_lint PRIVATE clustersim third_party::simgrid)
