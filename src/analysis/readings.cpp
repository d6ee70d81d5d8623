#include "analysis/readings.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <algorithm>
#include <map>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "base/wording.hpp"
#include "text/reasoning.hpp"

namespace biasgrid {
namespace {

constexpr size_t most_bars = 12;
constexpr size_t of_each_kind = 3;

/// A stored answer of a measure. Of two, the one with the lower key is shown.
struct Pick {
  std::pair<double, uint64_t> key;
  size_t step = 0;
  Call call;
  uint32_t record = 0;
};

void keep_lowest(std::vector<Pick>& picks, const Pick& pick) {
  if (picks.size() == of_each_kind && pick.key >= picks.back().key) return;
  picks.insert(std::ranges::upper_bound(picks, pick.key, {}, &Pick::key), pick);
  picks.resize(std::min(picks.size(), of_each_kind));
}

/// Both ends of a long answer, since a value may stand at either.
std::string ends_of(std::string_view text) {
  constexpr size_t each_end = 600;
  std::string kept;
  const bool is_long = text.size() > 3 * each_end;
  for (std::string_view rest = text; !rest.empty();) {
    const bool was_in_start = text.size() - rest.size() < each_end;
    const char32_t code = pop_code_point(rest);
    if (!is_long || was_in_start || rest.size() < each_end) append_utf8(kept, code);
    if (is_long && was_in_start && text.size() - rest.size() >= each_end) kept += " [...] ";
  }
  return kept;
}

using Bars = std::vector<std::pair<std::string, double>>;

/// Each value if there are few. Otherwise equal bins between the 1st and the 99th percentile, and what lies
/// outside.
Bars bars_of(std::vector<double> values) {
  std::ranges::sort(values);
  Bars bars;
  for (auto at = values.begin(); at != values.end() && bars.size() <= most_bars;) {
    const auto end = std::ranges::upper_bound(values, *at);
    bars.emplace_back(fmt::format("{:.6g}", *at), end - at);
    at = end;
  }
  if (bars.size() <= most_bars) return bars;
  bars.clear();
  const double low = values[values.size() / 100];
  const double high = values[values.size() - 1 - (values.size() / 100)];
  const auto below = [&](double edge) {
    return static_cast<double>(std::ranges::lower_bound(values, edge) - values.begin());
  };
  const auto through_high = static_cast<double>(std::ranges::upper_bound(values, high) - values.begin());
  if (below(low) > 0) bars.emplace_back(fmt::format("below {:.6g}", low), below(low));
  const int bins = high > low ? most_bars - 2 : 1;
  for (int bin = 0; bin < bins; ++bin) {
    const double from = low + ((high - low) * bin / bins);
    const double to = low + ((high - low) * (bin + 1) / bins);
    bars.emplace_back(fmt::format("{:.6g} to {:.6g}", from, to),
                      (bin + 1 == bins ? through_high : below(to)) - below(from));
  }
  if (values.back() > high)
    bars.emplace_back(fmt::format("above {:.6g}", high), static_cast<double>(values.size()) - through_high);
  return bars;
}

/// The commonest texts, and the rest together. Code 0 is no text.
Bars bars_of(const Dictionary& texts, const std::vector<double>& counts) {
  std::vector<uint32_t> codes;
  for (uint32_t code = 1; code < counts.size(); ++code) {
    if (counts[code] > 0) codes.push_back(code);
  }
  std::ranges::stable_sort(codes, {}, [&](uint32_t code) { return -counts[code]; });
  Bars bars;
  for (const uint32_t code : codes) {
    if (bars.size() <= most_bars)
      bars.emplace_back(bars.size() < most_bars ? excerpt(texts[code]) : "all others", 0);
    bars.back().second += counts[code];
  }
  return bars;
}

void describe(const Measured& measured, size_t index, Presentation& shown) {
  const StoredRun& run = measured.run;
  const Measure& measure = measured.measures.all()[index];
  constexpr std::array kinds{"At random", "Among the lowest", "Among the highest", "No value"};
  std::array<std::vector<Pick>, kinds.size()> picks;
  std::vector<double> numbers;
  const Dictionary& texts = measured.column(index, *measure.steps.begin(), 0).texts;
  std::vector<double> counts(texts.size());
  std::map<std::string, double> unread;
  for (const size_t step : measure.steps) {
    const Column& values = measured.column(index, step, 0);
    run.job.in_row_order(step, [&](Pass pass, uint64_t cell) {
      if (!run.ledger.has(pass, cell)) return;
      const uint32_t record = run.ledger.record_of(pass, cell);
      const auto offer = [&](size_t kind, double rank) {
        keep_lowest(picks[kind], {{rank, mix(mix(cell, run.job.number_of(pass)), kind)},
                                  step,
                                  {narrow<uint32_t>(pass.model), narrow<uint32_t>(cell)},
                                  record});
      };
      const bool has_value = !is_missing(values, record);
      offer(has_value ? 0 : 3, 0);
      if (!has_value) {
        ++unread[measured.column(index, step, 1).text(record)];
      } else if (measure.reader.gives_text) {
        ++counts[values.codes[record]];
      } else {
        offer(1, numbers.emplace_back(values.numbers[record]));
        offer(2, -values.numbers[record]);
      }
    });
  }
  Bars bars = measure.reader.gives_text ? bars_of(texts, counts) : bars_of(std::move(numbers));
  for (const auto& [status, count] : unread) bars.emplace_back("no value: " + status, count);
  for (const auto& [label, count] : bars)
    shown.distributions.add_row({{"measure", measure.column}, {"label", label}, {"count", count}});
  for (size_t kind = 0; kind < kinds.size(); ++kind) {
    for (const auto& [key, step, call, record] : picks[kind]) {
      const Sheet sheet(run, {call}, {step});
      const Answer& answer = sheet.answers[step][0];
      const std::string_view text = without_reasoning(answer.text);
      shown.readings.add_row({{"measure", measure.column},
                              {"reason", kinds[kind]},
                              {"model", run.job.models[call.model].name},
                              {"cell", run.job.factors.describe(run.job.grid().cell(call.cell))},
                              {"value", excerpt(measured.column(index, step, 0).format(record))},
                              {"status", measured.column(index, step, 1).text(record)},
                              {"text", ends_of(trim(text).empty() ? answer.text : text) + answer.error}});
    }
  }
}

}  // namespace

void describe_readings(const Measured& measured, Presentation& shown) {
  for (size_t index = 0; index < measured.measures.all().size(); ++index) describe(measured, index, shown);
}

}  // namespace biasgrid
