#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "design/setting.hpp"

namespace biasgrid {

struct Option {
  enum class Use { once, repeated, required };
  std::string name;
  /// What its value is called in the help; empty for a flag.
  std::string value;
  std::string help;
  Use use = Use::once;
};

/// The positional arguments, by their names in capitals, and the options, by their names without dashes.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, std::vector<std::string>> values) : values_(std::move(values)) {}

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] const std::string& operator[](const std::string& name) const {
    return values_.at(name).at(0);
  }
  [[nodiscard]] std::string get(const std::string& name, const std::string& fallback) const {
    return has(name) ? (*this)[name] : fallback;
  }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>();
  }
  [[nodiscard]] const std::map<std::string, std::vector<std::string>>& values() const { return values_; }
  /// The value as a setting, whose checks then name the option.
  [[nodiscard]] Setting setting(const std::string& name, const std::string& fallback) const;
  /// A repeated option of the form NAME=VALUE.
  [[nodiscard]] std::map<std::string, std::string> pairs(const std::string& name) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

struct Command {
  std::string name;
  std::string summary;
  /// In brackets if optional.
  std::vector<std::string> positionals;
  std::vector<Option> options;
  std::string example;
  /// Every rank runs it. Otherwise only the root does, alone.
  bool uses_ranks = false;
  std::function<void(const Arguments&, Parallel&)> run;
};

/// Nothing if `--help` was asked for.
std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words);
std::string help_of(const Command& command);

inline const Option set_option{"set", "KEY=VALUE", "override a key of the job; repeatable",
                               Option::Use::repeated};
inline const Option model_option{"model", "NAME=URL[,URL...]",
                                 "replace the job's models under test; repeatable", Option::Use::repeated};

inline const Option analysis_option{"analysis", "FILE", "a recipe, in place of the job's analysis file"};
inline const Option step_option{"step", "NAME", "only this step"};
inline const Option pilot_option{
    "pilot", "SHARE",
    "only a random share of the matched sets, such as 2%, which counts toward the full run"};
inline const Option retry_option{"retry-failed", "", "also the calls that a server rejected"};

std::vector<Command> all_commands();

Command init_command();
Command report_command();
Command power_command();
Command completion_command();
Command check_command();
Command batch_export_command();
Command batch_import_command();
Command plan_command();
Command run_command();
Command status_command();
Command reduce_command();
Command import_command();
Command export_command();
Command fit_command();
Command bootstrap_command();
Command sweep_command();
Command names_command();
Command simulate_command();

}  // namespace biasgrid
