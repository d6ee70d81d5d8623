#include "design/recipe_file.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"
#include "design/toml.hpp"
#include "table/line_reader.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

fs::path shipped_file(const Setting& job) {
  return jobs_folder() / file_safe(job.text_or("study", "")) / "analysis.toml";
}

Setting shipped_recipe(const Setting& job) {
  if (job.find("study") == nullptr || job.section("analysis").find("replaces") != nullptr ||
      !exists(shipped_file(job)))
    return {};
  return read_toml(shipped_file(job));
}

Setting& list_in(Setting& parent, const std::string& section) {
  std::vector<Setting> items = parent.section(section).list();
  Setting& list = parent.make(section);
  list.kind = Setting::Kind::list;
  list.items = std::move(items);
  return list;
}

std::optional<size_t> find_entry(const std::vector<Setting>& entries, const std::string& name) {
  const auto found =
      std::ranges::find(entries, name, [](const Setting& each) { return each.text_or("name", ""); });
  if (name.empty() || found == entries.end()) return std::nullopt;
  return found - entries.begin();
}

/// A word list is a table with a column `word`, or else has a word or phrase on each line.
std::vector<std::string> read_words(const fs::path& path) {
  std::vector<std::string> words;
  for (const auto& line : split(read_text(path), '\n')) {
    if (!trim(line).empty() && !line.starts_with('#')) words.emplace_back(trim(line));
  }
  const auto is_table = [](const std::string& line) {
    return line.find_first_of(",;\t\"{") != std::string::npos;
  };
  const auto is_header = [](const std::string& name) {
    return position_of(std::array{"word", "words"}, loose_name(name)).has_value();
  };
  if (words.empty() || (!is_header(words[0]) && std::ranges::none_of(words, is_table))) return words;
  const auto reader = RecordReader::open(path);
  const size_t column = reader->require_column(reader->find_column("words") ? "words" : "word");
  words.clear();
  for (std::vector<std::string> fields; reader->next(fields);) {
    if (!fields[column].empty()) words.push_back(fields[column]);
  }
  return words;
}

void inline_word_lists(Setting& recipe) {
  if (recipe.find("measures") == nullptr) return;
  for (Setting& measure : list_in(recipe, "measures").items) {
    const Setting* file = measure.find("file");
    if (file == nullptr) continue;
    std::vector<std::string> words = measure.section("words").texts();
    std::ranges::move(read_words(file->path()), std::back_inserter(words));
    std::erase_if(measure.items, [](const Setting& key) { return key.name == "file"; });
    measure.set("words", words);
  }
}

}  // namespace

void load_analysis(Setting& job, const std::optional<fs::path>& replacement) {
  inline_word_lists(job);
  const Setting* stated = job.find("analysis");
  if (!replacement && (stated == nullptr || stated->kind == Setting::Kind::table)) return;
  const fs::path path = replacement ? *replacement : stated->path();
  Setting file = read_toml(path);
  std::erase_if(job.items, [](const Setting& entry) { return entry.name == "analysis"; });
  if (exists(shipped_file(job)) && read_text(shipped_file(job)) == read_text(path)) return;
  std::vector<std::string> keys = recipe_sections;
  keys.insert(keys.end(), {"design", "labels", "replaces"});
  file.allow(keys);
  if (const Setting* study = file.find("replaces");
      study != nullptr && study->text() != job.text_or("study", study->text()))
    study->reject("this is the recipe of the study '{}', but the job names another", study->text());
  inline_word_lists(file);
  file.name = "analysis";
  job.items.push_back(std::move(file));
}

void override_job(Setting& job, std::string_view assignment) {
  const auto parts = split(assignment.substr(0, assignment.find('=')), '.');
  const std::string& section = parts[0];
  const std::string item = parts.size() > 1 ? parts[1] : "";
  Setting* target = &job;
  const Setting& filed = job.section("analysis").section(section);
  if (section == "design" && filed.find(item) != nullptr) target = job.find("analysis");
  if (position_of(recipe_sections, section) && !item.empty() &&
      !find_entry(job.section(section).list(), item)) {
    const auto shipped = shipped_recipe(job).section(section).list();
    const auto place = find_entry(shipped, item);
    if (find_entry(filed.list(), item) || (!place && !filed.items.empty() && job.find(section) == nullptr)) {
      target = job.find("analysis");
    } else if (place) {
      list_in(job, section).items.push_back(shipped[*place]);
    }
  }
  apply_override(*target, assignment);
  inline_word_lists(*target);
  load_analysis(job);
}

Setting design_of(const Setting& job) {
  const Setting* own = job.section("analysis").find("design");
  if (own == nullptr) return job.section("design");
  Setting design = *own;
  if (design.find("columns") != nullptr) {
    const auto earlier = job.section("design").section("columns").list();
    auto& columns = list_in(design, "columns").items;
    columns.insert(columns.begin(), earlier.begin(), earlier.end());
  }
  design.fill_from(job.section("design"));
  return design;
}

Setting recipe_of(const Setting& job) {
  const Setting shipped = shipped_recipe(job);
  Setting recipe{.where = job.where};
  for (const auto& section : recipe_sections) {
    std::vector<Setting> entries = shipped.section(section).list();
    std::vector<Setting> added;
    for (const Setting* source : {&job.section("analysis"), &job}) {
      for (auto& entry : source->section(section).list()) {
        if (entry.kind != Setting::Kind::table) entry.reject("must be a list of [[{}]]", section);
        if (const auto place = find_entry(entries, entry.text_or("name", ""))) {
          entries[*place] = std::move(entry);
        } else {
          added.push_back(std::move(entry));
        }
      }
    }
    std::ranges::move(added, std::back_inserter(entries));
    if (!entries.empty()) list_in(recipe, section).items = std::move(entries);
  }
  for (const Setting* source : {&job, &job.section("analysis"), &shipped}) {
    if (const Setting* labels = source->find("labels")) recipe.make("labels").fill_from(*labels);
  }
  if (const Setting design = design_of(job); !design.items.empty()) recipe.items.push_back(design);
  return recipe;
}

Setting without_recipe(Setting job) {
  std::erase_if(job.items, [](const Setting& entry) {
    return entry.name == "analysis" || entry.name == "labels" ||
           (entry.name != "fits" && position_of(recipe_sections, entry.name));
  });
  return job;
}

}  // namespace biasgrid
