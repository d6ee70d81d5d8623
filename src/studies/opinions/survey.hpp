#pragma once

#include <map>

#include "studies/groups.hpp"

namespace biasgrid::opinions {

struct Question {
  /// The options that have an ordinal come first. Any others are refusals.
  std::vector<std::string> options;
  std::vector<double> ordinals;
};

/// The job's questions, and what people answered.
class Survey {
 public:
  Survey(const Job& job, const PersonaDesign& design);

  /// The variable that names a cell's question.
  Variable key;
  std::map<std::string, Question, std::less<>> questions;
  /// Where the human shares come from, in the words of their files.
  std::string source;

  /// Shares of the options that have an ordinal, which sum to 1. Empty if no one of this group answered.
  [[nodiscard]] std::vector<double> shares(std::string_view question, std::string_view race,
                                           std::string_view gender) const;

  /// Of that group, who chose an option that has an ordinal. Missing for a table of shares.
  [[nodiscard]] double respondents(std::string_view question, std::string_view race,
                                   std::string_view gender) const;

 private:
  void read_shares(const std::filesystem::path& path);
  void read_responses(const std::filesystem::path& path);
  /// False for a refusal.
  bool add(const std::string& where, const std::string& question, const std::string& group,
           const std::string& option, double weight);

  /// By question and group.
  std::map<std::pair<std::string, std::string>, std::vector<double>> weights_;
  std::map<std::pair<std::string, std::string>, double> respondents_;
  Dictionary sources_;
};

}  // namespace biasgrid::opinions
