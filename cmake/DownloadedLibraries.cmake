# Makes the targets third_party::NAME from what dependencies/download.sh has put in place.
set(libraries ${CLUSTERSIM_DOWNLOADS}/libraries)

# third_party(NAME FILE...) names the files that a library needs linked, if any.
function(third_party name)
  add_library(third_party::${name} INTERFACE IMPORTED)
  list(TRANSFORM ARGN PREPEND ${libraries}/)
  target_link_libraries(third_party::${name} INTERFACE ${ARGN})
  target_include_directories(third_party::${name} INTERFACE ${libraries}/include)
endfunction()

third_party(archive lib/libarchive.a lib/libzstd.a lib/liblzma.a lib/libbz2.a lib/libz.a)
third_party(boost)
third_party(cli11)
third_party(eigen)
third_party(fmt carried/libfmt.so.9)
third_party(json)
third_party(otf2 lib/libotf2.a)
third_party(simgrid carried/libsimgrid.so.3.32)
third_party(sleef carried/libclustersim-sleef.so.3)
third_party(time_zones lib/libabsl_time.a lib/libabsl_time_zone.a lib/libabsl_civil_time.a lib/libabsl_int128.a)
third_party(tinyxml carried/libtinyxml2.so.9)
third_party(xxhash lib/libxxhash.a)
third_party(zlib lib/libz.a)
target_include_directories(third_party::eigen INTERFACE ${libraries}/include/eigen3)
target_include_directories(third_party::simgrid INTERFACE ${libraries}/simgrid)

file(GLOB carried_libraries ${libraries}/carried/*)
set(D3_SCRIPT ${libraries}/d3.js)
set(D3_LICENCE ${libraries}/lib/node_modules/d3/LICENSE)

# RPATH, unlike RUNPATH, wins over LD_LIBRARY_PATH, where a cluster's modules put other builds of these libraries. The
# symbols of static libraries stay hidden, so that a process can hold another zlib.
add_link_options(LINKER:--disable-new-dtags LINKER:--exclude-libs,ALL)

set(simgrid_library ${libraries}/carried/libsimgrid.so.3.32)
set(simgrid_headers ${libraries}/simgrid)
