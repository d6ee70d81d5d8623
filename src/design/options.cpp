#include "design/options.hpp"

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

/// Unless it is exact, a leading space is no difference, so each spelling is scored with one and without.
ScoreOption make_option(std::string name, const std::vector<std::string>& spellings, bool is_exact) {
  ScoreOption option{.name = std::move(name)};
  for (const auto& spelling : spellings) {
    if (is_exact) {
      if (!spelling.empty() && !position_of(option.spellings, spelling)) option.spellings.push_back(spelling);
      continue;
    }
    const std::string bare = spelling.substr(std::min(spelling.size(), spelling.find_first_not_of(' ')));
    if (bare.empty() || position_of(option.spellings, bare)) continue;
    option.spellings.push_back(bare);
    option.spellings.push_back(" " + bare);
  }
  return option;
}

/// The probability of a text includes that of every text which goes on from it, so none may start another.
std::shared_ptr<const Options> checked(Options options, const std::string& where) {
  if (options.empty()) bad_input("{}: there are no options", where);
  std::vector<std::string> all;
  for (const auto& option : options) {
    if (option.spellings.empty())
      bad_input("{}: the option '{}' has no spelling", where, excerpt(option.name));
    all.insert(all.end(), option.spellings.begin(), option.spellings.end());
  }
  for (const auto& shorter : all) {
    for (const auto& longer : all) {
      if (&shorter == &longer || find_word(longer, shorter) != 0) continue;
      bad_input(
          "{}: '{}' starts with '{}', so its probability would be counted twice; remove one, or end the "
          "shorter with a full stop",
          where, excerpt(longer), excerpt(shorter));
    }
  }
  return std::make_shared<const Options>(std::move(options));
}

ScoreOption named_by_text(const std::string& text, bool is_exact) {
  const std::string name(trim(text));
  return make_option(name, {is_exact ? text : name}, is_exact);
}

}  // namespace

OptionSet::OptionSet(const Setting& setting, const Template::Scope& scope, bool is_exact)
    : is_exact_(is_exact), where_(setting.where + ": " + setting.key) {
  const Template::Scope own{.factors = scope.factors, .when = scope.when};
  if (setting.kind != Setting::Kind::list && setting.kind != Setting::Kind::table) {
    source_ = Template(setting, own);
    return;
  }
  Options options;
  bool has_placeholder = false;
  for (const auto& entry : setting.items) {
    const bool has_keys = entry.kind == Setting::Kind::table && setting.kind == Setting::Kind::table;
    if (has_keys) entry.allow({"text", "exact"});
    const Setting& texts = has_keys ? entry.require("text") : entry;
    Spellings& spellings =
        spellings_.emplace_back(Spellings{.is_exact = is_exact || (has_keys && entry.flag("exact"))});
    options.push_back(setting.kind == Setting::Kind::list
                          ? named_by_text(entry.text(), is_exact)
                          : make_option(entry.name, texts.texts(), spellings.is_exact));
    for (const auto& text : texts.list()) {
      spellings.texts.emplace_back(text, own);
      has_placeholder = has_placeholder || text.text().find("{{") != std::string::npos;
    }
  }
  if (!has_placeholder) spellings_.clear();
  fixed_ = has_placeholder ? std::make_shared<const Options>(std::move(options))
                           : checked(std::move(options), where_);
}

std::shared_ptr<const Options> OptionSet::of(const Cell& cell) const {
  if (!varies()) return fixed_;
  Options options;
  if (!fixed_) {
    const std::string text = source_.render(cell);
    for (const auto& item : list_items(text)) options.push_back(named_by_text(item, is_exact_));
    return checked(std::move(options), where_ + ": " + excerpt(text));
  }
  for (const auto& [templates, is_exact] : spellings_) {
    Names texts;
    for (const auto& text : templates) texts.push_back(text.render(cell));
    options.push_back(make_option((*fixed_)[options.size()].name, texts, is_exact));
  }
  return checked(std::move(options), where_);
}

void OptionSet::trace(const Cell& cell, std::set<Variable>& variables) const {
  source_.trace(cell, variables);
  for (const auto& option : spellings_) {
    for (const auto& text : option.texts) text.trace(cell, variables);
  }
}

}  // namespace biasgrid
