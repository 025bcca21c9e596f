# add_layer(NAME [USES LAYER...] [LINKS LIBRARY...]) makes the folder src/NAME the object library clustersim_NAME.
# A LIBRARY is a third_party:: target, and all layers have fmt and Boost.
# Its files can include only their own headers, the public ones, and those of the layers that it uses, directly or not.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;LINKS")
  set(target clustersim_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/simgrid/helper/")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${sources})

  # With src/ on the include path every layer would be in sight, so each gets a folder that shows it alone.
  set(include_dir ${CMAKE_CURRENT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_dir})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${include_dir}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${include_dir} ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM layer_USES PREPEND clustersim_)
  list(TRANSFORM layer_LINKS PREPEND third_party::)
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE third_party::fmt third_party::boost ${layer_LINKS})

  # Lets calls within the library be inlined and direct, as in a static one.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  compile_in_batches(${target})
endfunction()

# Most of a file's compile time goes into the standard library's templates. Compiled as one, the files of a folder pay for
# those once. The names in their unnamed namespaces must therefore differ.
function(compile_in_batches target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLUSTERSIM_BATCHES} UNITY_BUILD_MODE GROUP)
  if(CLUSTERSIM_BATCHES)
    # GCC takes a file that a batch includes for a header, where such a member would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()
