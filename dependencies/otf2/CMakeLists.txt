# Builds OTF2's C library from the source in OTF2_SOURCE. Its release on PyPI can only build a Python extension.
cmake_minimum_required(VERSION 3.25)
project(otf2 LANGUAGES C)

# This script cannot take a path with a blank, so it is given relative ones.
set(generated ${OTF2_SOURCE}/generated)
file(MAKE_DIRECTORY ${generated}/otf2)
execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${OTF2_SOURCE}
  COMMAND bash common/utils/src/exception/finalize_error_codes.sh OTF2 share/otf2/otf2.errors
    generated/otf2/OTF2_ErrorCodes.h generated/otf2_error_decls.gen.h common/utils/src/exception/ErrorCodes.tmpl.h)

file(GLOB sources RELATIVE ${OTF2_SOURCE} ${OTF2_SOURCE}/src/*.c)
list(FILTER sources EXCLUDE REGEX "_inc\\.c$|sion")
list(APPEND sources common/hash/jenkins_hash.c common/utils/src/cstr/UTILS_CStr.c
  common/utils/src/exception/UTILS_Error.c common/utils/src/io/UTILS_IO_Tools.c common/utils/src/io/UTILS_IO_GetExe.c)
set(includes build-config/common include src common/utils/include common/hash src/python/extra)
list(TRANSFORM sources PREPEND ${OTF2_SOURCE}/)
list(TRANSFORM includes PREPEND ${OTF2_SOURCE}/)

add_library(otf2 STATIC ${sources})
target_include_directories(otf2 PRIVATE ${includes} ${generated})
target_compile_definitions(otf2 PRIVATE NOCROSS_BUILD NDEBUG)
target_compile_options(otf2 PRIVATE -O2 -w)
set_target_properties(otf2 PROPERTIES POSITION_INDEPENDENT_CODE ON)
install(TARGETS otf2 DESTINATION lib)
install(DIRECTORY ${OTF2_SOURCE}/include/otf2 ${generated}/otf2 DESTINATION include)
