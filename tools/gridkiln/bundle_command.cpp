#include "commands.h"
#include "gridkiln/jit.h"
#include "job_options.h"

#include <cstdio>
#include <set>

namespace gridkiln::cli {

void addBundleCommand(CLI::App &app) {
  struct Arguments {
    JobOptions job;
    std::vector<std::string> targets;
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App &command =
      *app.add_subcommand("bundle", "Compile kernels for several targets into one file for the runtime");
  command.add_option("-t,--target", arguments->targets, "From `gridkiln targets`; repeat it, or join them with commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->required();
  arguments->job.addTo(command);
  command.add_option("-o,--output", arguments->output, "The bundle to write")->type_name("FILE")->required();
  command.footer("Example: gridkiln bundle saxpy.ll -t sm_80,sm_90,cpu -o saxpy.gkb");
  command.callback([arguments] {
    const Bundle bundle = compileBundle(arguments->job.makeJob(), arguments->targets);
    std::set<std::string> shown;
    for (const Artifact &variant : bundle.variants)
      for (const Diagnostic &warning : variant.warnings)
        if (const auto [text, isNew] = shown.insert(toString(warning)); isNew)
          std::fprintf(stderr, "%s\n", text->c_str());
    bundle.save(arguments->output);
  });
}

} // namespace gridkiln::cli
