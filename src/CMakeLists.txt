# Vector instructions sum in another order, so fitted models would depend on the processor.
target_compile_definitions(third_party::eigen INTERFACE EIGEN_DONT_VECTORIZE)

add_layer(math LINKS sleef)
target_compile_options(clustersim_math PRIVATE -fno-builtin -fvisibility=hidden)
add_layer(base)
add_layer(io USES base LINKS json archive time_zones xxhash zlib)
add_layer(platform USES io LINKS tinyxml)
add_layer(predict USES io LINKS json eigen)
add_layer(workload USES io LINKS json otf2)
add_layer(site USES io LINKS json)
add_layer(results USES io LINKS json)
add_layer(kernel USES base LINKS simgrid)
add_layer(power USES platform predict workload)
add_layer(network USES kernel platform predict workload)
add_layer(storage USES base)
add_layer(execution USES network power results storage)
add_layer(manager USES execution site)
add_layer(schedule USES platform predict site workload)
add_layer(run USES manager schedule LINKS json simgrid)

add_layer(compare USES results)
add_layer(fit USES predict LINKS json)
add_layer(import USES platform site LINKS json tinyxml)
add_layer(train USES network LINKS eigen)
add_layer(bench USES execution fit)
add_layer(analysis USES network LINKS json)
add_layer(calibrate USES run LINKS json)
add_layer(sweep USES run LINKS json)
add_layer(report USES compare sweep LINKS json zlib)

file(GLOB page CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT report_page.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE_DIR=${CMAKE_CURRENT_SOURCE_DIR}/report/page -DD3_SCRIPT=${D3_SCRIPT}
    -DD3_LICENCE=${D3_LICENCE} -DOUTPUT=report_page.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake
  DEPENDS ${page} ${D3_SCRIPT} ${PROJECT_SOURCE_DIR}/cmake/EmbedPage.cmake
  VERBATIM)

# What only the program needs.
add_library(clustersim_tools STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
target_include_directories(clustersim_tools PUBLIC .)
target_link_libraries(clustersim_tools PUBLIC clustersim)
foreach(layer math compare fit import train bench analysis calibrate sweep report)
  target_link_libraries(clustersim_tools PRIVATE clustersim_${layer})
endforeach()

# Shared, so that the program and the plug-ins that it loads use one copy.
add_library(clustersim SHARED)
foreach(layer math base io platform predict workload site results kernel power network storage execution manager schedule
    run)
  target_link_libraries(clustersim PRIVATE $<BUILD_INTERFACE:clustersim_${layer}>)
endforeach()
target_link_libraries(clustersim PRIVATE ${CMAKE_DL_LIBS})
target_compile_features(clustersim PUBLIC cxx_std_20)
target_include_directories(clustersim
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_options(clustersim PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(clustersim PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  BUILD_RPATH "$ORIGIN/clustersim"
  INSTALL_RPATH "$ORIGIN/clustersim")

# Shipped files are found relative to the library, so an installation can be moved. The build tree has the same shape.
file(RELATIVE_PATH data_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_DATADIR}/clustersim)
cmake_path(SET library_dir NORMALIZE ${PROJECT_BINARY_DIR}/stage/${CMAKE_INSTALL_FULL_LIBDIR})
cmake_path(SET data_dir NORMALIZE ${library_dir}/${data_from_library})
set_target_properties(clustersim PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${library_dir})
file(MAKE_DIRECTORY ${data_dir})
file(COPY ${carried_libraries} DESTINATION ${library_dir}/clustersim)
foreach(folder platforms traces applications templates)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${data_dir}/${folder} SYMBOLIC)
endforeach()

# The library starts this program for SimGrid's routes and network. Whatever runs simulations must depend on it.
file(GLOB helper_sources CONFIGURE_DEPENDS network/simgrid/helper/*.cpp)
add_executable(clustersim_simgrid ${helper_sources})
compile_in_batches(clustersim_simgrid)
target_include_directories(clustersim_simgrid PRIVATE .)
target_link_libraries(clustersim_simgrid PRIVATE clustersim third_party::simgrid third_party::tinyxml third_party::fmt)
set_target_properties(clustersim_simgrid PROPERTIES
  OUTPUT_NAME clustersim-simgrid
  RUNTIME_OUTPUT_DIRECTORY ${library_dir}/clustersim
  INSTALL_RPATH "$ORIGIN/..;$ORIGIN")

# The names that a project which includes this one links to, as it would after find_package.
add_library(clustersim_with_helper INTERFACE)
target_link_libraries(clustersim_with_helper INTERFACE clustersim)
add_dependencies(clustersim_with_helper clustersim_simgrid)
add_library(clustersim::clustersim ALIAS clustersim_with_helper)
add_library(clustersim_same_simgrid INTERFACE)
target_link_libraries(clustersim_same_simgrid INTERFACE third_party::simgrid)
add_library(clustersim::simgrid ALIAS clustersim_same_simgrid)

target_compile_definitions(clustersim_io PRIVATE
  CLUSTERSIM_DATA_FROM_LIBRARY="${data_from_library}"
  CLUSTERSIM_HELPER_FROM_LIBRARY="clustersim/clustersim-simgrid"
  CLUSTERSIM_VERSION="${PROJECT_VERSION}")
