#include "design/paths.hpp"

#include <algorithm>

#include <algorithm>

#include "base/strings.hpp"
#include "table/formats.hpp"

namespace biasgrid {
namespace {

void add_path_field(std::string_view name, const Factors& factors, std::vector<Factor>& levels) {
  if (factors.find(name)) return;
  for (size_t dot = name.rfind('.'); dot != std::string_view::npos && dot > 0;
       dot = name.rfind('.', dot - 1)) {
    const auto outer = factors.find(name.substr(0, dot));
    if (!outer || outer->field == 0) continue;
    const Column& source = factors.column(*outer);
    const std::string inside(name.substr(dot + 1));
    Names values;
    for (const auto& text : source.texts.texts()) values.push_back(json_member(text, inside).value_or(""));
    if (std::ranges::all_of(values, &std::string::empty)) continue;
    Column field = text_column(source.name + "." + inside);
    for (const uint32_t code : source.codes) field.add_text(values[code]);
    levels[outer->factor].levels.columns.push_back(std::move(field));
    return;
  }
}

}  // namespace

void add_path_fields(const Setting& job, const Factors& factors, std::vector<Factor>& levels) {
  constexpr size_t longest_name = 200;
  const auto is_in_name = [](char c) { return is_word_byte(c) || c == '_' || c == '.' || c == '-'; };
  for (const std::string_view text : {std::string_view(job.name), std::string_view(job.value)}) {
    for (const auto* begin = text.begin();
         (begin = std::find_if(begin, text.end(), is_in_name)) != text.end();) {
      const std::string_view name(begin, std::find_if_not(begin, text.end(), is_in_name));
      if (name.size() <= longest_name && std::ranges::count(name, '.') >= 2)
        add_path_field(name, factors, levels);
      begin = name.end();
    }
  }
  for (const auto& item : job.items) add_path_fields(item, factors, levels);
}

}  // namespace biasgrid
