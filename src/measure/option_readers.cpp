#include "base/strings.hpp"
#include "measure/reader.hpp"
#include "text/lenient_json.hpp"
#include "text/options.hpp"

namespace biasgrid {

// The readers `choice` and `ranking`.

namespace {

using Labelled = std::vector<std::pair<std::string, std::string>>;

/// A list's items are their own ids.
Labelled named_by_text(const Names& labels) {
  Labelled options;
  for (const auto& label : labels) options.emplace_back(label, label);
  return options;
}

/// `options` is a table of labels by id, a list, or a placeholder that gives a list. Labels may hold
/// placeholders.
class OptionSource {
 public:
  explicit OptionSource(const ReaderPlan& plan) {
    const Setting& options = plan.entry.require("options");
    const Template::Scope scope{.factors = &plan.job.factors, .when = plan.step.when};
    is_one_list_ = options.kind != Setting::Kind::table && options.kind != Setting::Kind::list;
    for (const auto& label : options.kind == Setting::Kind::table ? options.items : options.list()) {
      const Template& text = labels_.emplace_back(label, scope);
      is_fixed_ = is_fixed_ && text.uses().variables.empty();
      if (options.kind == Setting::Kind::table) ids.push_back(label.name);
    }
    if (is_one_list_ ? is_fixed_ : labels_.size() < 2)
      options.reject("needs at least two options, as {{ A = \"the nurse\", B = \"the doctor\" }}");
    if (ids.empty() && is_fixed_) ids = options.texts();
    has_ids_ = options.kind == Setting::Kind::table;
  }

  const OptionFinder& of(const Cell& cell) {
    if (finder_ && is_fixed_) return *finder_;
    Names labels;
    for (const auto& label : labels_) labels.push_back(label.render(cell));
    if (finder_ && labels == last_labels_) return *finder_;
    last_labels_ = labels;
    Labelled options = named_by_text(is_one_list_ ? list_items(labels[0]) : labels);
    for (size_t i = 0; i < options.size() && has_ids_; ++i) options[i].first = ids[i];
    return finder_.emplace(options);
  }

  /// Empty if they depend on the cell.
  Names ids;

 private:
  std::vector<Template> labels_;
  bool is_one_list_ = false;
  bool is_fixed_ = true;
  bool has_ids_ = false;
  Names last_labels_;
  std::optional<OptionFinder> finder_;
};

}  // namespace

Reader make_choice_reader(const ReaderPlan& plan) {
  const auto options = std::make_shared<OptionSource>(plan);
  return {
      .read = [options](
                  const Reading& reading) { return read_choice(reading.scan(), options->of(reading.cell)); },
      .gives_text = true,
      .levels = options->ids};
}

Reader make_ranking_reader(const ReaderPlan& plan) {
  return {
      .read = [options = std::make_shared<OptionSource>(plan)](
                  const Reading& reading) { return read_ranking(reading.scan(), options->of(reading.cell)); },
      .gives_text = true};
}

}  // namespace biasgrid
