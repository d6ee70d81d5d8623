#include "design/options.hpp"

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "text/answers.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid {
namespace {

/// A leading space is no difference, so each spelling is scored with one and without.
ScoreOption make_option(std::string name, const std::vector<std::string>& spellings) {
  ScoreOption option{.name = std::move(name)};
  for (const auto& spelling : spellings) {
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

Options named_by_text(const std::vector<std::string>& texts) {
  Options options;
  for (const auto& text : texts)
    options.push_back(make_option(std::string(trim(text)), {std::string(trim(text))}));
  return options;
}

}  // namespace

OptionSet::OptionSet(const Setting& setting, const Template::Scope& scope)
    : where_(setting.where + ": " + setting.key) {
  if (setting.kind == Setting::Kind::list) {
    fixed_ = checked(named_by_text(setting.texts()), where_);
  } else if (setting.kind == Setting::Kind::table) {
    Options options;
    for (const auto& entry : setting.items) options.push_back(make_option(entry.name, entry.texts()));
    fixed_ = checked(std::move(options), where_);
  } else {
    source_ = Template(setting, {.factors = scope.factors, .when = scope.when});
  }
}

std::shared_ptr<const Options> OptionSet::of(const Cell& cell) const {
  if (fixed_) return fixed_;
  const std::string text = source_.render(cell);
  return checked(named_by_text(list_items(text)), where_ + ": " + excerpt(text));
}

}  // namespace biasgrid
