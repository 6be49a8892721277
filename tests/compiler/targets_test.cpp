#include "gridkiln/compiler.h"

#include <gmock/gmock.h>

TEST(Targets, SpanTuringToBlackwell) {
  EXPECT_THAT(gridkiln::targets(), testing::IsSupersetOf({"sm_75", "sm_90a", "sm_100f", "sm_121"}));
}
