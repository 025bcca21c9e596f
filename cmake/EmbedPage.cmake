# Run with -P. Joins the report's page in PAGE_DIR with D3_SCRIPT and D3_LICENCE, and writes it to OUTPUT as C++.
file(READ ${D3_SCRIPT} d3)
file(READ ${D3_LICENCE} d3_licence)
file(READ ${PAGE_DIR}/page.css style)
file(GLOB script_files ${PAGE_DIR}/*.js)
foreach(script_file ${script_files})
  file(READ ${script_file} script)
  string(APPEND scripts "${script}\n")
endforeach()
file(READ ${PAGE_DIR}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include <string_view>
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
namespace clustersim::report {
using namespace std::literals;
extern const std::string_view page_template = R\"embedded(${page})embedded\"sv;
}
")
