// Running compiled kernels, with no LLVM.
//
//   Device device = Device::best();
//   Function scale = Module(device, artifact).function("scale");
//   Buffer values = Buffer::from(device, std::vector<float>{1, 2, 3});
//   scale({.grid = 1, .block = 3}, values, 2.0f);
//   std::vector<float> result = values.read<float>();
//
// Every class is a handle: copies share one object, which lives until the last of them goes and keeps alive what it
// needs. A handle that was moved from can only be assigned or destroyed. All are safe to use from many threads.
#pragma once

#include "gridkiln/buffer.h"
#include "gridkiln/bundle.h"
#include "gridkiln/device.h"
#include "gridkiln/module.h"
#include "gridkiln/stream.h"
