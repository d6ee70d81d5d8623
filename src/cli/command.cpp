#include "cli/command.hpp"

#include <boost/program_options.hpp>
#include <sstream>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

namespace po = boost::program_options;
using Words = std::vector<std::string>;

po::options_description describe(const Command& command) {
  po::options_description description("Options", 100, 60);
  for (const auto& option : command.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<Words>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

[[noreturn]] void misuse(const Command& command, const std::string& problem) {
  bad_input("{}\nSee: biasgrid {} --help", problem, command.name);
}

}  // namespace

Setting Arguments::setting(const std::string& name, const std::string& fallback) const {
  return {.kind = Setting::Kind::text, .where = "--" + name, .value = get(name, fallback)};
}

std::map<std::string, std::string> Arguments::pairs(const std::string& name) const {
  std::map<std::string, std::string> found;
  for (const auto& pair : all(name)) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) bad_input("--{} {}: expected NAME=VALUE", name, pair);
    if (!found.emplace(pair.substr(0, equals), pair.substr(equals + 1)).second)
      bad_input("--{}: {} is given twice", name, pair.substr(0, equals));
  }
  return found;
}

std::optional<Arguments> parse_arguments(const Command& command, const Words& words) {
  const po::options_description description = describe(command);
  std::vector<po::option> parsed;
  try {
    // No abbreviations: one that works today would break when an option is added.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    parsed = po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    Words names;
    for (const auto& option : command.options) names.push_back("--" + option.name);
    misuse(command, fmt::format("unknown option '{}'{}", error.get_option_name(),
                                suggest(error.get_option_name(), names)));
  } catch (const po::error& error) {
    misuse(command, error.what());
  }
  std::map<std::string, Words> values;
  size_t position = 0;
  for (const auto& option : parsed) {
    if (option.string_key == "help") return std::nullopt;
    std::string name = option.string_key;
    if (name.empty()) {
      if (position == command.positionals.size())
        misuse(command, "unexpected argument '" + option.value.at(0) + "'");
      name = replace_all(replace_all(command.positionals[position++], "[", ""), "]", "");
    }
    values[name].push_back(option.value.empty() ? "" : option.value[0]);
    if (!option.value.empty() && option.value[0].empty())
      misuse(command, "the value of " + name + " is empty");
  }
  if (position < command.positionals.size() && !command.positionals[position].starts_with('['))
    misuse(command, command.positionals[position] + " is missing");
  for (const auto& option : command.options) {
    const size_t count = values.contains(option.name) ? values[option.name].size() : 0;
    if (count == 0 && option.use == Option::Use::required)
      misuse(command, fmt::format("--{} {} is required", option.name, option.value));
    if (count > 1 && option.use != Option::Use::repeated)
      misuse(command, "--" + option.name + " is given twice");
  }
  return Arguments(std::move(values));
}

std::string help_of(const Command& command) {
  std::ostringstream text;
  text << "Usage: biasgrid " << command.name;
  for (const auto& positional : command.positionals) text << ' ' << positional;
  for (const auto& option : command.options) {
    if (option.use == Option::Use::required) text << " --" << option.name << ' ' << option.value;
  }
  text << " [options]\n\n"
       << command.summary << "\n\n"
       << describe(command) << "\nExample:\n  " << command.example << '\n';
  return text.str();
}

std::vector<Command> all_commands() {
  return {init_command(),     plan_command(),      check_command(),        run_command(),
          status_command(),   reduce_command(),    import_command(),       export_command(),
          report_command(),   power_command(),     batch_export_command(), batch_import_command(),
          fit_command(),      bootstrap_command(), sweep_command(),        names_command(),
          simulate_command(), completion_command()};
}

}  // namespace biasgrid
