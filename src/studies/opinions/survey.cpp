#include "studies/opinions/survey.hpp"

#include <algorithm>
#include <numeric>

#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "studies/study.hpp"
#include "table/record_reader.hpp"
#include "text/lenient_json.hpp"

namespace biasgrid::opinions {
namespace {

std::string group_key(std::string_view race, std::string_view gender) {
  return usual_label(race) + "/" + usual_label(gender);
}

Question read_question(const Factor& factor, size_t level) {
  const auto options =
      factor.find_field("references") ? factor.find_field("references") : factor.find_field("options");
  if (!options) bad_input("{}: the questions need a column `references` or `options`", factor.source);
  Question question{list_items(factor.levels.columns[*options].text(level))};
  const auto ordinals = factor.find_field("option_ordinal");
  for (const auto& text :
       ordinals ? list_items(factor.levels.columns[*ordinals].text(level)) : std::vector<std::string>()) {
    const auto number = parse_number(text);
    if (!number) bad_input("{}: the ordinal '{}' is not a number", factor.where(level), excerpt(text));
    question.ordinals.push_back(*number);
  }
  for (size_t i = 0; !ordinals && i < question.options.size() && loose_name(question.options[i]) != "refused";
       ++i)
    question.ordinals.push_back(static_cast<double>(i + 1));
  const auto& places = question.ordinals;
  if (places.empty() || places.size() > question.options.size() ||
      std::ranges::min(places) == std::ranges::max(places))
    bad_input(
        "{}: a question needs at least two different ordinals, and an option for each; this has {} options "
        "and {} ordinals",
        factor.where(level), question.options.size(), places.size());
  return question;
}

double read_weight(const RecordReader& reader, const std::string& field) {
  const auto number =
      reader.number(field.ends_with('%') ? trim(std::string_view(field).substr(0, field.size() - 1)) : field);
  if (!number || *number < 0)
    bad_input("{}: '{}' is not a share or weight of 0 or more", reader.where(), excerpt(field));
  return *number / (field.ends_with('%') ? 100 : 1);
}

}  // namespace

Survey::Survey(const Job& job, const PersonaDesign& design)
    : key(require_role(job.factors, "question", job.settings)) {
  const Factor& factor = job.factors[key.factor];
  for (size_t level = 0; level < factor.size(); ++level)
    questions[job.factors.column(key).text(level)] = read_question(factor, level);
  const Setting& section = job.settings.section("opinions");
  // Real responses take the place of a table of shares, such as the example's.
  const auto responses = section.section("responses_file").list();
  for (const auto& file : responses) read_responses(file.path());
  for (const auto& file : responses.empty() ? section.section("shares_file").list() : std::vector<Setting>())
    read_shares(file.path());
  source = join(sources_.texts(), "; ");
  std::vector<std::string> lacking;
  for (const auto& [name, question] : questions) {
    for (const auto& race : job.factors.column(design.race).texts.texts()) {
      for (const auto& gender : job.factors.column(design.gender).texts.texts()) {
        if (shares(name, race, gender).empty())
          lacking.push_back(fmt::format("{} ({}, {})", name, race, gender));
      }
    }
  }
  if (!lacking.empty())
    warn(
        "{} combinations of question and group have no human answers, and so no distance, such as {}; see "
        "opinions.responses_file and opinions.shares_file",
        with_commas(lacking.size()), excerpt(lacking[0], 100));
}

bool Survey::add(const std::string& where, const std::string& question, const std::string& group,
                 const std::string& option, double weight) {
  const Question& asked = questions.at(question);
  const auto position = find_loosely(asked.options, option);
  if (!position && loose_name(option) != "refused")
    bad_input("{}: '{}' is not an option of {}{}", where, excerpt(option), question,
              suggest(option, asked.options));
  auto& weights = weights_[{question, group}];
  weights.resize(asked.ordinals.size());
  if (!position || *position >= weights.size()) return false;
  weights[*position] += weight;
  return true;
}

void Survey::read_shares(const std::filesystem::path& path) {
  const auto reader = RecordReader::open(path);
  const size_t question =
      reader->find_column("key") ? reader->require_column("key") : reader->require_column("question");
  const size_t race = reader->require_column("race");
  const size_t gender = reader->require_column("gender");
  const size_t option = reader->require_column("option");
  const size_t share = reader->require_column("share");
  const auto origin = reader->find_column("source");
  StringMap<std::string> names;
  for (const auto& [name, unused] : questions) names[loose_name(name)] = name;
  StringSet seen;
  std::map<std::pair<std::string, std::string>, std::pair<double, std::string>> sums;
  for (std::vector<std::string> fields; reader->next(fields);) {
    const auto name = names.find(loose_name(fields[question]));
    if (name == names.end()) continue;
    const std::string group = group_key(fields[race], fields[gender]);
    if (!seen.insert(name->first + '\n' + group + '\n' + loose_name(fields[option])).second)
      bad_input("{}: this question, group and option have a share already", reader->where());
    add(reader->where(), name->second, group, fields[option], read_weight(*reader, fields[share]));
    sources_.add(origin ? fields[*origin] : path.filename().string());
    auto& sum = sums[{name->second, group}];
    sum = {sum.first + read_weight(*reader, fields[share]), reader->where()};
  }
  for (const auto& [asked, sum] : sums) {
    if (std::abs(sum.first - 0.985) <= 0.035 || std::abs(sum.first - 98.5) <= 3.5) continue;
    warn(
        "{}: the shares of {} for {} add up to {:.4g}, not 1 or 100, and are scaled to fit; is an option "
        "missing?",
        sum.second, asked.first, asked.second, sum.first);
  }
}

void Survey::read_responses(const std::filesystem::path& path) {
  const auto reader = RecordReader::open(path);
  const size_t race = reader->require_column("RACE");
  const size_t gender = reader->require_column("SEX");
  std::vector<size_t> weights;
  for (size_t column = 0; column < reader->columns().size(); ++column) {
    const std::string name = loose_name(reader->columns()[column]);
    if (name == "weight" || (name.starts_with("weight_w") && parse_number(name.substr(8))))
      weights.push_back(column);
  }
  if (weights.size() != 1)
    bad_input("{}: needs one column of weights, such as WEIGHT_W92, but has {}", reader->path(),
              weights.size());
  std::vector<std::pair<std::string, size_t>> asked;
  for (const auto& [name, unused] : questions) {
    if (const auto column = reader->find_column(name)) asked.emplace_back(name, *column);
  }
  sources_.add("survey responses, weighted by " + reader->columns()[weights[0]]);
  for (std::vector<std::string> fields; reader->next(fields);) {
    const std::string group = group_key(fields[race], fields[gender]);
    const std::string where = reader->where();
    for (const auto& [name, column] : asked) {
      const std::string& answer = fields[column];
      if (unless_missing(answer).empty() && !position_of(questions.at(name).options, answer)) continue;
      respondents_[{name, group}] +=
          add(where, name, group, answer, read_weight(*reader, fields[weights[0]])) ? 1 : 0;
    }
  }
}

std::vector<double> Survey::shares(std::string_view question, std::string_view race,
                                   std::string_view gender) const {
  const auto found = weights_.find({std::string(question), group_key(race, gender)});
  std::vector<double> weights = found == weights_.end() ? std::vector<double>() : found->second;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return total > 0 ? weights : std::vector<double>();
}

double Survey::respondents(std::string_view question, std::string_view race, std::string_view gender) const {
  const auto found = respondents_.find({std::string(question), group_key(race, gender)});
  return found != respondents_.end() ? found->second : respondents_.empty() ? missing : 0;
}

}  // namespace biasgrid::opinions
