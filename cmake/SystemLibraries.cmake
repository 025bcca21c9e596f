# Makes the targets third_party::NAME from the system's libraries, and sets `missing` to what was not found.
set(missing "")

# third_party(NAME TITLE TARGET...) gives the targets of a library the name that the build uses.
macro(third_party name title first)
  if(TARGET ${first})
    add_library(third_party::${name} INTERFACE IMPORTED)
    target_link_libraries(third_party::${name} INTERFACE ${first} ${ARGN})
  else()
    list(APPEND missing "${title}")
  endif()
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  list(APPEND missing "GCC 12 or later")
endif()

find_package(PkgConfig QUIET)
# CMake would look beside each folder of PATH first. An active conda environment would then mix its libraries with
# the system's. CMAKE_PREFIX_PATH still names other places.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(SimGrid QUIET IMPORTED_TARGET simgrid>=3.32)
  pkg_check_modules(Otf2 QUIET IMPORTED_TARGET otf2>=3.0)
  pkg_check_modules(TinyXml QUIET IMPORTED_TARGET tinyxml2)
  pkg_check_modules(XxHash QUIET IMPORTED_TARGET libxxhash)
else()
  list(APPEND missing pkg-config)
endif()
foreach(package absl CLI11 fmt LibArchive nlohmann_json ZLIB)
  find_package(${package} QUIET)
endforeach()
find_package(Eigen3 3.4 QUIET NO_MODULE)
find_package(Boost QUIET CONFIG)
# D3 3.5 and its licence go into every report.
find_file(D3_SCRIPT d3.min.js PATH_SUFFIXES share/javascript/d3)
find_file(D3_LICENCE libjs-d3/copyright PATH_SUFFIXES share/doc)
unset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH)

third_party(archive libarchive LibArchive::LibArchive)
third_party(boost Boost Boost::headers)
third_party(cli11 CLI11 CLI11::CLI11)
third_party(eigen "Eigen 3.4" Eigen3::Eigen)
third_party(fmt fmt fmt::fmt)
third_party(json nlohmann-json nlohmann_json::nlohmann_json)
third_party(otf2 "OTF2 3" PkgConfig::Otf2)
third_party(simgrid "SimGrid 3.32 or later" PkgConfig::SimGrid third_party::boost)
third_party(time_zones Abseil absl::time)
third_party(tinyxml TinyXML-2 PkgConfig::TinyXml)
third_party(xxhash xxHash PkgConfig::XxHash)
third_party(zlib zlib ZLIB::ZLIB)
if(NOT D3_SCRIPT OR NOT D3_LICENCE)
  list(APPEND missing "D3 3.5")
endif()
list(JOIN missing ", " missing)

# For programs that use SimGrid themselves; see Install.cmake.
set(simgrid_library ${SimGrid_LINK_LIBRARIES})
set(simgrid_headers ${SimGrid_INCLUDEDIR})
