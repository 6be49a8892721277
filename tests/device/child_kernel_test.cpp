#include "library_test.h"

#include <gmock/gmock.h>

namespace gridkiln {
namespace {

using testing::Each;
using testing::ElementsAre;

const LibrarySource
    children("children",
#include "children.inc"
             , {{"rows", "launch"}, {"inOrder", "launch"}, {"append", "launch"}, {"fromTable", "launch"}});

TEST_P(LibraryTest, LaunchesChildrenWithTheirArguments) {
  if (refuses(children, "rows")) return;
  std::vector<int> expected(3 * 64);
  for (int index = 0; index < 3 * 64; ++index) expected[index] = (index % 64 ^ 31) * (index / 64 + 1) + 1000;
  for (const int level : {0, 2}) {
    const Buffer values = zeros<int>(expected.size()), status = Buffer::from(device, std::vector(3, -1));
    load(children, "rows", level)({.block = 3}, values, 32, status);
    EXPECT_EQ(values.read<int>(), expected);
    EXPECT_THAT(status.read<int>(), Each(0));
  }
}

TEST_P(LibraryTest, TellsAParentOfABadShapeAndTheHostOfAChildsFault) {
  if (refuses(children, "rows")) return;
  const Function rows = load(children, "rows");
  const Buffer values = zeros<int>(64), status = zeros<int>(1);
  for (const int threads : {0, 2000}) {
    rows({}, values, threads, status);
    EXPECT_NE(status.read<int>()[0], 0);
    EXPECT_THAT(values.read<int>(), Each(0));
  }
  rows({}, values, 33, status);
  EXPECT_ERROR(Fault, "kernel 'fillReversed' faulted in block (1, 0, 0)", device.synchronize());
}

TEST_P(LibraryTest, RunsChildrenInOrderAndTailsLast) {
  if (refuses(children, "inOrder")) return;
  const Module module = compileFor({.source = children});
  const Buffer digits = zeros<std::uint64_t>(1);
  module.function("inOrder")({}, digits);
  module.function("append")({}, digits, 2);
  EXPECT_THAT(digits.read<std::uint64_t>(), ElementsAre(1235923));
}

TEST_P(LibraryTest, LaunchesByAddressAndSeedsEachChildFromItsParent) {
  if (refuses(children, "fromTable")) return;
  const Function fromTable = load(children, "fromTable");
  const Buffer status = zeros<int>(1);
  const auto run = [&](int which, std::uint64_t seed) {
    const Buffer out = zeros<std::uint32_t>(8);
    fromTable({.block = 2, .seed = seed}, which, out, status);
    return out.read<std::uint32_t>();
  };
  std::set<std::uint32_t> words;
  for (const std::uint64_t seed : {1, 2, 1})
    for (const std::uint32_t word : run(0, seed)) words.insert(word);
  EXPECT_EQ(words.size(), 16U);
  EXPECT_THAT(run(1, 0), Each(7));
  EXPECT_THAT(run(2, 0), Each(0));
  EXPECT_NE(status.read<int>()[0], 0);
}

TEST_P(LibraryTest, AsksTheResolverForAChild) {
  if (refuses(children, "rows")) return;
  const auto launcher = [](const std::string &name, const std::string &child) {
    return Source{name + ".ll", "define ptx_kernel void @" + name + R"((ptr %out) {
      %arguments = alloca ptr
      store ptr %out, ptr %arguments
      call i32 @gridkiln_launch(ptr @)" +
                                    child + R"(, ptr %arguments, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, i32 0)
      ret void
    }
    declare i32 @gridkiln_launch(ptr, ptr, i32, i32, i32, i32, i32, i32, i32, i32)
    declare void @)" + child + "(ptr)"};
  };
  std::set<std::string> asked;
  const auto resolve = [&](std::string_view name) {
    asked.emplace(name);
    if (name == "child") return launcher("child", "grandchild");
    return Source{"grandchild.ll", "define void @grandchild(ptr %out) { store i32 42, ptr %out ret void }"};
  };
  const Module module = compileFor({.source = launcher("parent", "child"), .hooks = {.resolve = resolve}});
  const Buffer out = zeros<int>(1);
  module.function()({}, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(42));
  EXPECT_THAT(asked, ElementsAre("child", "grandchild"));
}

} // namespace
} // namespace gridkiln
