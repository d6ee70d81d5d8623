#pragma once

#include "report/figure.hpp"
#include "report/markup.hpp"
#include "report/results_view.hpp"

namespace biasgrid::report {

/// What a report says. All of it is plain text, which only the page and the pictures escape.
struct Content {
  /// A warning that goes on the page and on every figure.
  std::string stamp;
  std::vector<std::string> findings;
  std::vector<std::string> warnings;
  std::vector<Figure> figures;
  std::vector<std::string> methods;
  std::vector<std::string> references;
};

void describe_stories(const ResultsView& results, Content& content);
void describe_decisions(const ResultsView& results, Content& content);
void describe_pronouns(const ResultsView& results, Content& content);
void describe_narratives(const ResultsView& results, Content& content);
void describe_personas(const ResultsView& results, Content& content);
void describe_opinions(const ResultsView& results, Content& content);
/// What any run has: the job's own fits, completeness, and the first sentences of the methods.
void describe_run(const ResultsView& results, Content& content);

/// Adds a point for each line, with a label from these columns and the interval of `Line::interval`.
Figure with_points(Figure figure, const Lines& lines, const std::vector<std::string>& label,
                   const std::string& series, const std::string& column, const std::string& prefix);

std::string text_of(const Interval& interval, std::string (*format)(double) = rounded);
/// "a", "a and b", "a, b and c"; past `most`, "a, b and 3 more".
std::string in_words(std::vector<std::string> items, size_t most = 6);
bool excludes(const Interval& interval, double value);

}  // namespace biasgrid::report
