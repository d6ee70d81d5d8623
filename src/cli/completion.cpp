#include "base/files.hpp"
#include "base/strings.hpp"
#include "cli/command.hpp"

namespace biasgrid {
namespace {

std::string bash_script(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const auto& command : commands) {
    names += command.name + " ";
    cases += fmt::format("    {}) words='--help", command.name);
    for (const auto& option : command.options) cases += " --" + option.name;
    cases += "' ;;\n";
  }
  return fmt::format(R"(_biasgrid() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $word == -* ]] || words=
  ((COMP_CWORD > 1)) || words='{}--help --version'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _biasgrid biasgrid
)",
                     cases, names);
}

std::string fish_script(const std::vector<Command>& commands) {
  std::string script;
  for (const auto& command : commands) {
    script += fmt::format("complete -c biasgrid -n __fish_use_subcommand -f -a {}\n", command.name);
    for (const auto& option : command.options)
      script += fmt::format("complete -c biasgrid -n '__fish_seen_subcommand_from {}' -l {}\n", command.name,
                            option.name);
  }
  return script;
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for bash, zsh or fish.",
          .positionals = {"SHELL"},
          .example = "source <(biasgrid completion bash)",
          .run = [](const Arguments& arguments, Parallel& /*parallel*/) {
            const Setting shell{
                .kind = Setting::Kind::text, .where = "completion", .value = arguments["SHELL"]};
            const size_t chosen = shell.choice({"bash", "zsh", "fish"});
            print(chosen == 1 ? "autoload -U +X bashcompinit && bashcompinit\n" : "");
            print(chosen == 2 ? fish_script(all_commands()) : bash_script(all_commands()));
          }};
}

}  // namespace biasgrid
