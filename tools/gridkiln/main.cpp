#include "commands.h"
#include "gridkiln/error.h"

#include <csignal>
#include <cstdio>

namespace {

using gridkiln::ErrorKind;

enum ExitStatus { Done = 0, Refused = 1, WrongUsage = 2, Faulted = 3 };

ExitStatus runCommand(int argc, char **argv) {
  CLI::App app("Compiles GPU kernels from any language's LLVM IR, and runs them.", "gridkiln");
  app.set_version_flag("--version", "gridkiln " GRIDKILN_VERSION);
  app.require_subcommand(1);
  gridkiln::cli::addCompileCommand(app);
  gridkiln::cli::addInspectCommand(app);
  gridkiln::cli::addRunCommand(app);
  gridkiln::cli::addBundleCommand(app);
  gridkiln::cli::addCacheCommand(app);
  gridkiln::cli::addDevicesCommand(app);
  gridkiln::cli::addTargetsCommand(app);
  try {
    app.parse(argc, argv);
    return Done;
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Done : WrongUsage;
  } catch (const gridkiln::Error &error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", error.what());
    return error.kind() == ErrorKind::Usage ? WrongUsage : error.kind() == ErrorKind::Fault ? Faulted : Refused;
  } catch (const std::exception &error) {
    std::fprintf(stderr, "gridkiln: error: %s\n", error.what());
    return Refused;
  }
}

} // namespace

int main(int argc, char **argv) {
  // A closed pipe or a file size limit is a failed write, not a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  gridkiln::installCrashHandlers();
  ExitStatus status = runCommand(argc, argv);
  if ((std::fflush(stdout) != 0 || std::ferror(stdout)) && status == Done) {
    std::perror("gridkiln: error: cannot write to standard output");
    status = Refused;
  }
  return status;
}
