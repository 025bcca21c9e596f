#include "support/files.hpp"
#include "base/limits.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "support/catch.hpp"

#include <clustersim/error.hpp>

using namespace clustersim;
using namespace std::string_literals;
using Catch::Contains;
using Lines = std::vector<std::string>;

namespace {

Lines lines_of(std::string_view content)
{
  Input input("f", content);
  Lines lines;
  while (const auto line = input.read_line())
    lines.emplace_back(*line);
  return lines;
}

} // namespace

TEST_CASE("lines end as on any system")
{
  CHECK(lines_of("").empty());
  CHECK(lines_of("\xef\xbb\xbfx\r\ny\rz\n\nw") == Lines{"x", "y", "z", "", "w"});
  // Input reads blocks of 64 KiB.
  for (std::size_t length = 65'533; length <= 65'537; ++length)
    CHECK(lines_of(std::string(length, 'x') + "\r\ny\r\n") == Lines{std::string(length, 'x'), "y"});
}

TEST_CASE("input can be looked at before it is read")
{
  Input input("f", "one\ntwo\n");
  CHECK(input.peek(2) == "on");
  CHECK(input.read_line() == "one");
  CHECK_THROWS_WITH(input.fail("bad"), "f:1: bad");
  CHECK(input.read_all(4) == "two\n");
  CHECK_THROWS_WITH(Input("f", "12345").read_all(4), Contains("larger than the limit of 4 B"));
}

TEST_CASE("compressed input is unpacked, unless it is cut off or damaged")
{
  const std::string gzip =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xcb\xcf\x4b\xe5\x2a\x29\xcf\xe7\x02\x00\xe6\x0b\xba\x12\x08\x00\x00\x00"s;
  CHECK(lines_of(gzip) == Lines{"one", "two"});
  CHECK(lines_of(gzip + gzip).size() == 4);
  for (const std::size_t size : {15, 24})
    CHECK_THROWS_WITH(lines_of(gzip.substr(0, size)), Contains("f: the file is cut off"));

  const test::Scratch scratch;
  CHECK(test::read_file(scratch.write("f", gzip + gzip)) == "one\ntwo\none\ntwo\n");
  // No bit of the data, the checksum or the length may change unseen. The data's last byte ends in padding.
  for (std::size_t byte = 10; byte < gzip.size(); ++byte)
    for (int bit = 0; bit < 8 && byte != 19; ++bit) {
      std::string damaged = gzip;
      damaged[byte] = static_cast<char>(damaged[byte] ^ (1 << bit));
      CHECK_THROWS_WITH(test::read_file(scratch.write("f", damaged)), Contains("f: the file is cut off or damaged"));
      CHECK_THROWS_WITH(test::read_file(scratch.write("f", gzip + damaged)), Contains("cut off or damaged"));
    }
  CHECK_THROWS_WITH(test::read_file(scratch.write("f", gzip.substr(0, 24))), Contains("cut off or damaged"));
  CHECK(test::read_file(scratch.write("f", gzip + std::string(512, '\0'))) == "one\ntwo\n");

  // Some of these lie across the blocks that are read.
  std::string many;
  for (int member = 0; member < 20'000; ++member)
    many += gzip;
  CHECK(test::read_file(scratch.write("f", many)).size() == 160'000);
}

TEST_CASE("what is not a text file is refused")
{
  const test::Scratch scratch;
  CHECK_THROWS_WITH(Input(scratch / "none"), Contains("none: cannot read the file"));
  CHECK_THROWS_WITH(Input(scratch.path()), Contains("a folder"));
  CHECK_THROWS_WITH(lines_of("\xff\xfex\0"s), Contains("UTF-16"));
  CHECK_THROWS_WITH(lines_of("\n" + std::string(limits::line_bytes + 1, 'x')), Contains("f:2: the line is longer"));
}

TEST_CASE("output replaces its target whole or not at all")
{
  const test::Scratch scratch;
  const auto file = scratch.write("f", "old");
  Output(file).write("abandoned");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.path()), {}) == 1);

  std::filesystem::create_symlink(file, scratch / "link");
  Output output(scratch / "link");
  output.write("new");
  output.close();
  CHECK(test::read_file(file) == "old");
  output.publish();
  CHECK(test::read_file(file) == "new");

  CHECK_THROWS_AS(Output(scratch / "none/f"), InputError);
  CHECK_THROWS_AS(Output(scratch.path()), InputError);
}
