// The OpenCL driver against a test double: what it asks of a device, and what it makes of each failure. The double's
// GPU takes the paths that a CPU's driver never does.
#include "expect_error.h"
#include "fake/fake_opencl.h"
#include "gridkiln/device_api.h"
#include "gridkiln/runtime.h"
#include "runtime/fault_abi.h"

#include <cstring>
#include <random>

namespace gridkiln {
namespace {

using Given = FakeOpenCl::Argument;
using Word = std::uint32_t;

template <class T> std::string bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof(T)}; // NOLINT(bugprone-sizeof-expression)
}

/// The ids that `spirv` defines.
enum Id : Word {
  I8 = 1,
  I32,
  I64,
  Three,
  Bytes3,
  Vector3,
  Mixed,
  Packed,
  Global,
  Local,
  ByValue,
  PackedByValue,
  Pair,
  State
};

std::string instruction(Word opcode, std::initializer_list<Word> operands, std::string text = {}) {
  if (!text.empty()) text.resize(text.size() / 4 * 4 + 4);
  std::string bytes = bytesOf<Word>((1 + operands.size() + text.size() / 4) << 16 | opcode);
  for (const Word operand : operands) bytes += bytesOf(operand);
  return bytes + text;
}

/// As much of a binary as tells of its kernels' arguments.
std::string spirv(const std::map<std::string, std::vector<Id>> &kernels, Word minor = 2, Word capability = 6) {
  std::string code = bytesOf(std::array<Word, 5>{0x07230203, 1 << 16 | minor << 8, 0, 1000, 0});
  code += instruction(17, {capability});
  std::string functions;
  for (Word id = 100; const auto &[symbol, types] : kernels) {
    code += instruction(15, {6, ++id}, symbol);
    functions += instruction(54, {0, id, 0, 0});
    for (const Id type : types) functions += instruction(55, {type, ++id});
    functions += instruction(56, {});
  }
  return code + instruction(71, {Packed, 10}) + instruction(21, {I8, 8, 0}) + instruction(21, {I32, 32, 0}) +
         instruction(21, {I64, 64, 0}) + instruction(43, {I32, Three, 3}) + instruction(28, {Bytes3, I8, Three}) +
         instruction(23, {Vector3, I32, 3}) + instruction(32, {Global, 5, I8}) + instruction(32, {Local, 4, I8}) +
         instruction(30, {Mixed, Bytes3, Global, I8}) + instruction(30, {Packed, Bytes3, I64}) +
         instruction(30, {Pair, I64, I64}) + instruction(32, {ByValue, 7, Mixed}) +
         instruction(32, {PackedByValue, 7, Packed}) + instruction(32, {State, 7, Pair}) + functions;
}

/// A kernel `k` whose parameters have these sizes in the artifact, and these types in the code.
Artifact artifactOf(const std::vector<Word> &sizes, const std::vector<Id> &types) {
  Kernel kernel = {.name = "k", .symbol = "k"};
  for (Word offset = 0; const Word size : sizes) {
    kernel.parameters.push_back({.kind = ParameterKind::Aggregate, .offset = offset, .size = size});
    offset += size;
  }
  return {.target = "spirv64",
          .format = Format::Object,
          .code = spirv({{"k", types}, {"__gridkiln_globals", {Global}}, {"__gridkiln_copy", {I64, I64}}}),
          .kernels = {kernel},
          .globals = {{"first", "first", 8}, {"second", "second", 8}}};
}

class OpenClDriver : public testing::Test {
protected:
  void SetUp() override {
    // What lasts as long as the device is made by then.
    for (const Device device : {cpu, gpu}) {
      Artifact artifact = artifactOf({}, {State});
      artifact.kernels[0].takesState = true;
      Module(device, artifact).function()({});
    }
    objects = fake.live.size(), blocks = fake.blocks.size();
    fake.calls.clear();
  }

  void TearDown() override {
    EXPECT_EQ(fake.unflushedCommands, 0);
    fake.failures.clear();
    fake.status = CL_COMPLETE;
    expectNoLeak();
  }

  void expectNoLeak() const {
    EXPECT_EQ(fake.live.size(), objects) << "OpenCL objects leaked";
    EXPECT_EQ(fake.blocks.size(), blocks) << "memory leaked";
  }

  Function kernel(const std::vector<Word> &sizes = {}, const std::vector<Id> &types = {}) const {
    return Module(gpu, artifactOf(sizes, types)).function();
  }
  const char *blockOf(const Buffer &buffer) const {
    return std::prev(fake.blocks.upper_bound(static_cast<const char *>(buffer.data())))->first;
  }

  FakeOpenCl &fake = fakeOpenCl();
  const Device cpu{"opencl"}, gpu{"opencl:1"};
  std::size_t objects = 0, blocks = 0;
};

TEST_F(OpenClDriver, ReadsPropertiesAndFeatures) {
  EXPECT_EQ(cpu.properties().name, "Fake CPU");
  EXPECT_EQ(cpu.properties().target, "spirv64v1.4+fp64+atomic64");
  EXPECT_EQ(cpu.properties().maxBlock, Dim3(1024, 1024, 64));
  EXPECT_EQ(cpu.properties().maxThreadsPerBlock, 1024U);
  EXPECT_EQ(gpu.properties().id, "opencl:1");
  EXPECT_EQ(gpu.properties().target, "spirv64v1.2+fp16+generic+globals+gpu");
  EXPECT_EQ(gpu.properties().maxBlock, Dim3(256, 128, 32));
  EXPECT_EQ(gpu.properties().maxSharedBytes, 32U << 10);
  EXPECT_EQ(gpu.properties().multiprocessors, 6U);
}

TEST_F(OpenClDriver, ListsGpusBeforeTheCpuAndOtherDevicesAfterIt) {
  std::vector<Device> all = Device::all();
  std::erase_if(all,
                [](Device device) { return device != Device("cpu") && !device.properties().id.starts_with("opencl"); });
  EXPECT_EQ(all, (std::vector{gpu, Device("cpu"), cpu}));
  EXPECT_NE(Device::best(), cpu);
  EXPECT_ERROR(Unavailable, "Old GPU does not read SPIR-V", Device("opencl:2"));
  EXPECT_ERROR(Unavailable, "the last is opencl:2", Device("opencl:3"));
}

TEST_F(OpenClDriver, BuildsForTheDevicesVersionAndRounding) {
  kernel();
  EXPECT_EQ(fake.buildOptions, "-cl-std=CL2.0");
  Module(cpu, artifactOf({}, {})).function();
  EXPECT_EQ(fake.buildOptions, "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt");
}

TEST_F(OpenClDriver, SetsEachArgumentByItsTypeInTheCode) {
  const Buffer buffer(gpu, 4);
  const std::array<char, 17> mixed = {1, 2, 3};
  const std::array<char, 11> packed = {4, 5};
  const std::array<int, 3> vector = {6, 7, 8};
  kernel({1, 0, 8, 8, 17, 11, 12}, {I32, Global, I64, ByValue, PackedByValue, Vector3, Local, I32})(
      {.grid = {2, 3, 4}, .block = {5, 6, 2}, .sharedBytes = 40}, char{9}, buffer, buffer, mixed, packed, vector);
  EXPECT_EQ(fake.launch.threads, (std::vector<std::size_t>{10, 18, 8}));
  EXPECT_EQ(fake.launch.block, (std::vector<std::size_t>{5, 6, 2}));
  EXPECT_EQ(fake.launch.arguments, (std::vector<Given>{{Given::Value, bytesOf(9)},
                                                       {Given::Address, bytesOf(buffer.data())},
                                                       {Given::Value, bytesOf(buffer.data())},
                                                       {Given::Value, bytesOf(mixed) + std::string(7, '\0')},
                                                       {Given::Value, bytesOf(packed)},
                                                       {Given::Value, bytesOf(vector) + bytesOf(0)},
                                                       {Given::Shared, std::string(40, '\0')},
                                                       {Given::Value, bytesOf(40)}}));
  kernel({}, {Local})({});
  EXPECT_EQ(fake.launch.arguments.at(0).bytes.size(), 1U);
}

TEST_F(OpenClDriver, RefusesWhatOpenClDoesNotPromise) {
  const Function function = kernel();
  EXPECT_ERROR(Usage, "opencl:1 has no cooperative launch", function({.cooperative = true}));
  EXPECT_ERROR(Usage, "a cluster of 2 blocks", function({.grid = 2, .cluster = 2}));
  EXPECT_ERROR(Usage, "the 192 that its registers allow", function({.block = 193}));
  EXPECT_ERROR(Usage, "1024 static and 32000 dynamic", function({.sharedBytes = 32000}));
  EXPECT_ERROR(Unavailable, "opencl:1 has no pinned memory", Buffer(gpu, 4, Memory::Pinned));
  EXPECT_ERROR(Unavailable, "opencl:1 has no unified memory", Buffer(gpu, 4, Memory::Unified));
}

TEST_F(OpenClDriver, TellsKernelsOfEveryBlockWhenThoseChange) {
  const Function function = kernel();
  std::optional<Buffer> buffer = Buffer(gpu, 4);
  const char *block = blockOf(*buffer);
  function({});
  function({});
  EXPECT_TRUE(fake.launch.reachable.contains(block));
  EXPECT_EQ(fake.calls["clSetKernelExecInfo"], 1);
  buffer.reset();
  function({});
  EXPECT_FALSE(fake.launch.reachable.contains(block));
  Module(cpu, artifactOf({}, {})).function()({});
  EXPECT_EQ(fake.calls["clSetKernelExecInfo"], 2);
}

TEST_F(OpenClDriver, AlignsAndCountsMemory) {
  const std::uint64_t before = cpu.availableBytes();
  const Buffer pinned(cpu, 40 << 20, Memory::Pinned);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(pinned.data()) % 256, 0U);
  EXPECT_EQ(fake.blocks[blockOf(pinned)].second, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  EXPECT_EQ(before - cpu.availableBytes(), 40U << 20);
  EXPECT_ERROR(OutOfMemory, "with 23 of 64 MiB available", Buffer(cpu, 30 << 20));
  EXPECT_ERROR(OutOfMemory, "on opencl:1", Buffer(gpu, FakeOpenCl::maxAllocation));
  EXPECT_ERROR(OutOfMemory, "on opencl:1", Buffer(gpu, SIZE_MAX));
  fake.failures["clSVMAlloc"] = CL_OUT_OF_RESOURCES;
  EXPECT_ERROR(OutOfMemory, "cannot allocate 4 bytes", Buffer(gpu, 4));
}

TEST_F(OpenClDriver, ReachesGlobalsThroughTheModulesKernels) {
  const Module module(gpu, artifactOf({}, {}));
  const Buffer first = module.global("first"), second = module.global("second");
  const Stream stream = gpu.defaultStream();
  first.write(std::array{1, 2});
  stream.copy(second, first);
  stream.fill(second.slice(4, 4), 3);
  stream.copy(first.slice(0, 4), first.slice(4, 4));
  EXPECT_EQ(bytesOf(fake.variables), bytesOf(std::array{2, 2, 1, 3}));
  EXPECT_EQ(module.global("second").slice(4, 4).read<int>(), std::vector{3});
}

TEST_F(OpenClDriver, ReadsFaultsWithoutPinnedMemory) {
  Artifact artifact = artifactOf({}, {State});
  artifact.kernels[0].takesState = true;
  const Function function = Module(gpu, artifact).function();
  function({});
  gridkiln_state state;
  std::memcpy(&state, fake.launch.arguments.at(0).bytes.data(), sizeof state);
  auto &mailbox = *static_cast<faults::Mailbox *>(state.mailbox);
  EXPECT_NO_THROW(gpu.synchronize());
  mailbox.claimed = 2;
  std::strcpy(mailbox.site, "too large");
  EXPECT_ERROR(Fault, "too large", gpu.synchronize());
  EXPECT_NO_THROW(gpu.synchronize());
}

TEST_F(OpenClDriver, RefusesOtherCodeWithTheCause) {
  Artifact artifact = artifactOf({4}, {});
  EXPECT_ERROR(Input, "does not have the parameters of kernel 'k'", Module(gpu, artifact).function());
  EXPECT_ERROR(Input, "does not have the parameters of kernel 'k'", kernel({}, {I32}));
  artifact.code = spirv({});
  EXPECT_ERROR(Input, "no symbol 'k'", Module(gpu, artifact).function());
  EXPECT_ERROR(Input, "no symbol '__gridkiln_copy'", Module(gpu, artifact).global("first"));
  artifact.code = spirv({}, 3);
  EXPECT_ERROR(Input, "it is SPIR-V 1.3", Module(gpu, artifact));
  artifact.code = spirv({}, 0, 10);
  EXPECT_ERROR(Input, "opencl:1 refused the code for spirv64: it needs the feature fp64", Module(gpu, artifact));
  fake.failures["clBuildProgram"] = CL_BUILD_PROGRAM_FAILURE;
  EXPECT_ERROR(Input, "CL_BUILD_PROGRAM_FAILURE\nno way\n", Module(cpu, artifact));
  artifact.format = Format::Assembly;
  EXPECT_ERROR(Usage, "only the Object format", Module(gpu, artifact));
  artifact.target = "cpu";
  EXPECT_ERROR(Usage, "code for cpu cannot run on opencl:1", Module(gpu, artifact));
}

TEST_F(OpenClDriver, SurvivesDamagedCode) {
  const Artifact whole = artifactOf({4, 17}, {I32, ByValue});
  for (std::size_t size = 0; size < whole.code.size(); ++size) {
    Artifact cut = whole;
    cut.code.resize(size);
    EXPECT_ERROR(Input, "the artifact's code", Module(gpu, cut).function()) << size;
  }
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Artifact damaged = whole;
    damaged.code[random() % damaged.code.size()] = random();
    try {
      Module(gpu, damaged).function()({}, 1, std::array<char, 17>());
    } catch (const Error &error) {
      EXPECT_EQ(error.kind(), ErrorKind::Input) << error.what();
    }
  }
}

TEST_F(OpenClDriver, TakesABundlesRichestCodeThatItRuns) {
  Bundle bundle;
  const auto chosenAfterAdding = [&](const std::string &target, Word minor) {
    Artifact &variant = bundle.variants.emplace_back(artifactOf({}, {}));
    variant.target = variant.kernels[0].name = target;
    variant.code = spirv({}, minor);
    return bundle.load(gpu).kernels()[0].name;
  };
  EXPECT_ERROR(Input, "make it again with the target spirv64v1.2+fp16", chosenAfterAdding("spirv64v1.4", 4));
  EXPECT_EQ(chosenAfterAdding("spirv64", 2), "spirv64");
  EXPECT_EQ(chosenAfterAdding("spirv64+fp16+fp64", 2), "spirv64");
  EXPECT_EQ(chosenAfterAdding("spirv64+globals+fp16", 2), "spirv64+globals+fp16");
}

TEST_F(OpenClDriver, WaitsPollsAndTimes) {
  const Stream stream(cpu);
  EXPECT_TRUE(stream.poll());
  fake.status = CL_RUNNING;
  const Event start = stream.record();
  stream.wait(start);
  const Event end = stream.record();
  EXPECT_FALSE(stream.poll() || end.poll() || cpu.poll());
  EXPECT_DOUBLE_EQ(end.since(start).count(), 0.002);
  EXPECT_DOUBLE_EQ(start.since(end).count(), -0.002);
  EXPECT_TRUE(stream.poll());
}

TEST_F(OpenClDriver, ReportsWorkThatFailedOnce) {
  const Stream stream(cpu);
  const Function function = Module(cpu, artifactOf({}, {})).function();
  for (const bool polls : {false, true}) {
    fake.status = CL_OUT_OF_RESOURCES;
    stream.launch(function, {});
    // What is queued behind it must not hide the failure.
    fake.status = CL_COMPLETE;
    const Event event = stream.record();
    EXPECT_ERROR(Fault, "work failed on opencl:0: CL_OUT_OF_RESOURCES",
                 polls ? (void)stream.poll() : event.synchronize());
    EXPECT_NO_THROW(cpu.synchronize());
  }
}

TEST_F(OpenClDriver, WrapsOnlyOrderedQueuesOfItsContext) {
  const Stream own(gpu);
  cl_context context = nullptr;
  clGetCommandQueueInfo(static_cast<cl_command_queue>(own.nativeHandle()), CL_QUEUE_CONTEXT, sizeof(void *), &context,
                        nullptr);
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_int result = 0;
  cl_command_queue unordered = clCreateCommandQueueWithProperties(context, nullptr, properties, &result);
  EXPECT_ERROR(Usage, "out of order", Stream::wrap(gpu, unordered));
  clReleaseCommandQueue(unordered);
  EXPECT_ERROR(Usage, "does not belong to the context of opencl:0", Stream::wrap(cpu, own.nativeHandle()));
  EXPECT_ERROR(Usage, "does not belong", Stream::wrap(gpu, nullptr));
  Stream::wrap(gpu, own.nativeHandle()).synchronize();
  EXPECT_EQ(fake.calls["clFinish"], 1) << "another library's work must be waited for";
}

TEST_F(OpenClDriver, NamesEachCallThatFailsAndLeaksNothing) {
  const auto work = [&] {
    const Stream stream(gpu);
    const Module module(gpu, artifactOf({4, 8}, {I32, Global}));
    stream.launch(module.function(), {}, 1, module.global("first"));
    stream.fill(Buffer(stream, 4), 1);
    const Event event = stream.record();
    stream.wait(event);
    event.poll();
    event.since(event);
  };
  for (const char *call :
       {"clFlush", "clCreateCommandQueueWithProperties", "clCreateProgramWithIL", "clBuildProgram", "clCreateKernel",
        "clGetKernelWorkGroupInfo", "clSetKernelArg", "clSetKernelArgSVMPointer", "clSetKernelExecInfo",
        "clEnqueueNDRangeKernel", "clEnqueueSVMMemcpy", "clEnqueueSVMMemFill", "clEnqueueMarkerWithWaitList",
        "clEnqueueBarrierWithWaitList", "clWaitForEvents", "clGetEventInfo", "clGetEventProfilingInfo"}) {
    fake.failures = {{call, CL_INVALID_OPERATION}};
    EXPECT_ERROR(Device, call + std::string(" failed on opencl:1: CL_INVALID_OPERATION"), work());
    expectNoLeak();
  }
  fake.failures = {{"clEnqueueNDRangeKernel", CL_MEM_OBJECT_ALLOCATION_FAILURE}};
  EXPECT_ERROR(OutOfMemory, "clEnqueueNDRangeKernel", work());
}

} // namespace
} // namespace gridkiln
