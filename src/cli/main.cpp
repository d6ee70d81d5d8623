#include <csignal>

#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/log.hpp"
#include "cli/command.hpp"
#include "mpi/world.hpp"

namespace biasgrid {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "biasgrid measures bias in language models at scale.\n\nUsage: biasgrid COMMAND [arguments]\n\n";
  for (const auto& command : commands)
    text += fmt::format("  {:<13} {}\n", command.name, command.summary.substr(0, command.summary.find('\n')));
  return text +
         "\n`biasgrid COMMAND --help` gives the options and an example.\n"
         "Exit status: 0 done; 2 bad input; 75 work is left, so run the same command again; 1 anything "
         "else.\n";
}

void dispatch(const std::vector<std::string>& words, Parallel& world) {
  const std::vector<Command> commands = all_commands();
  const Command* command = nullptr;
  std::optional<Arguments> arguments;
  world.together([&] {
    if (words.empty()) bad_input("no command given\n\n{}", overview(commands));
    const auto say = [&](const std::string& text) { print(world.is_root() ? text : ""); };
    if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
      say(overview(commands));
      return;
    }
    if (words[0] == "--version") {
      say("biasgrid " + program_version() + "\n");
      return;
    }
    std::vector<std::string> names;
    for (const auto& known : commands) {
      names.push_back(known.name);
      if (known.name == words[0]) command = &known;
    }
    if (command == nullptr) bad_input("unknown command '{}'{}", words[0], suggest(words[0], names));
    arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
    if (!arguments) say(help_of(*command));
    Serial alone;
    if (arguments && !command->uses_ranks && world.is_root()) command->run(*arguments, alone);
  });
  if (arguments && command->uses_ranks) command->run(*arguments, world);
}

int run_program(const std::vector<std::string>& words) {
  // A file that reaches its size limit is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  std::unique_ptr<Parallel> world;
  try {
    world = join_world();
    mute_notes(!world->is_root());
    dispatch(words, *world);
    return 0;
  } catch (const std::exception& error) {
    const ExitStatus status = status_of(error);
    const bool all_know = !world || world->size() == 1 || dynamic_cast<const SharedError*>(&error) != nullptr;
    mute_notes(all_know && notes_are_muted());
    note("{}: {}", status == ExitStatus::work_left ? "stopped" : "error", error.what());
    if (status == ExitStatus::work_left) note("What was collected is saved.");
    if (!all_know) world->abort(status);
    return static_cast<int>(status);
  }
}

}  // namespace
}  // namespace biasgrid

int main(int argc, char** argv) { return biasgrid::run_program({argv + 1, argv + argc}); }
