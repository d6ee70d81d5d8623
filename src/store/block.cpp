#include "store/block.hpp"

#include <unordered_map>

#include "proto/journal.pb.h"

namespace biasgrid {
namespace {

journal::BlockIndex parse_index(const Frame& frame) {
  journal::BlockIndex index;
  bool valid = index.ParseFromString(frame.index) && index.statuses_size() == index.samples_size();
  for (const uint32_t status : index.statuses()) valid = valid && status < status_names.size();
  for (const auto& levels : index.factors()) {
    valid = valid && levels.codes_size() == index.samples_size();
    for (const uint32_t code : levels.codes()) valid = valid && std::cmp_less_equal(code, levels.ids_size());
  }
  if (!valid) fail("a journal block has a valid checksum but an unreadable index");
  return index;
}

void encode_origin(const Origin& origin, journal::Origin& stored) {
  stored.set_endpoint(origin.endpoint);
  stored.set_model(origin.model);
  stored.set_revision(origin.revision);
  stored.set_precision(origin.precision);
  stored.set_device(origin.device);
  stored.set_software(origin.software);
  stored.set_simulated(origin.simulated);
  stored.set_snapshot(origin.snapshot);
}

void encode_cells(const Job& job, std::span<const Record> records, journal::BlockIndex& index) {
  for (const auto& factor : job.factors) index.add_factors()->set_factor(factor.name);
  std::vector<std::unordered_map<int32_t, uint32_t>> codes(job.factors.size(), {{no_level, 0}});
  Cell cell;
  for (const auto& record : records) {
    job.grid().decode(record.cell, cell);
    index.add_samples(cell.sample);
    for (size_t factor = 0; factor < codes.size(); ++factor) {
      auto& levels = *index.mutable_factors(static_cast<int>(factor));
      const auto [entry, is_new] = codes[factor].try_emplace(cell.levels[factor], levels.ids_size() + 1);
      if (is_new) levels.add_ids(job.factors.value({factor, 0}, cell));
      levels.add_codes(entry->second);
    }
  }
}

/// The job's code for each code of a block's factor.
struct Translation {
  static constexpr int32_t unknown = -2;
  std::optional<size_t> factor;
  std::vector<int32_t> codes{no_level};

  Translation(const Job& job, const journal::FactorLevels& levels)
      : factor(job.factors.find_factor(levels.factor())) {
    for (const auto& id : levels.ids()) {
      const auto code = factor ? job.factors[*factor].ids().texts.find(id) : std::nullopt;
      codes.push_back(code ? narrow<int32_t>(*code) : unknown);
    }
  }
};

}  // namespace

std::string encode_block(const Job& job, Pass pass, const Origin& origin, std::span<const Record> records) {
  journal::BlockIndex index;
  index.set_step(job.steps[pass.step].name);
  index.set_model(job.models[pass.model].name);
  encode_origin(origin, *index.mutable_origin());
  encode_cells(job, records, index);
  journal::BlockAnswers answers;
  for (const auto& [cell, answer] : records) {
    index.add_statuses(static_cast<uint32_t>(answer.status));
    journal::Answer& stored = *answers.add_answers();
    stored.set_text(answer.text);
    if (!answer.error.empty()) stored.set_error(answer.error);
    if (!answer.likeliest.empty()) stored.set_likeliest(answer.likeliest);
    stored.mutable_logprobs()->Add(answer.logprobs.begin(), answer.logprobs.end());
    if (!answer.embedding.empty())
      stored.mutable_embedding()->Add(answer.embedding.begin(), answer.embedding.end());
    if (answer.bound) stored.set_bound(*answer.bound);
    if (answer.prompt_tokens) stored.set_prompt_tokens(*answer.prompt_tokens);
    if (answer.completion_tokens) stored.set_completion_tokens(*answer.completion_tokens);
  }
  return encode_frame(index.SerializeAsString(), answers.SerializeAsString());
}

BlockIndex decode_index(const Job& job, const Frame& frame) {
  const journal::BlockIndex stored = parse_index(frame);
  const auto& origin = stored.origin();
  BlockIndex index{.origin = {origin.endpoint(), origin.model(), origin.revision(), origin.precision(),
                              origin.device(), origin.software(), origin.simulated(), origin.snapshot()}};
  const auto step = job.find_step(stored.step());
  const auto model = job.find_model(stored.model());
  if (step && model) index.pass = Pass{*step, *model};
  std::vector<Translation> translations;
  for (const auto& levels : stored.factors()) translations.emplace_back(job, levels);
  std::vector<int32_t> id_codes(job.factors.size(), no_level);
  for (int record = 0; record < stored.samples_size(); ++record) {
    bool known = true;
    for (int i = 0; i < stored.factors_size(); ++i) {
      const int32_t code = translations[i].codes[stored.factors(i).codes(record)];
      known = known && code != Translation::unknown;
      if (translations[i].factor) id_codes[*translations[i].factor] = code;
    }
    index.cells.push_back(known ? job.grid().find(id_codes, stored.samples(record)) : std::nullopt);
    index.statuses.push_back(static_cast<Status>(stored.statuses(record)));
  }
  return index;
}

std::vector<Answer> decode_answers(const Frame& frame) {
  const journal::BlockIndex index = parse_index(frame);
  journal::BlockAnswers stored;
  if (!stored.ParseFromString(frame.answers()) || stored.answers_size() != index.statuses_size()) {
    fail("a journal block has a valid checksum but unreadable answers");
  }
  std::vector<Answer> answers(stored.answers_size());
  for (int i = 0; i < stored.answers_size(); ++i) {
    journal::Answer& from = *stored.mutable_answers(i);
    Answer& answer = answers[i];
    answer.status = static_cast<Status>(index.statuses(i));
    answer.text = std::move(*from.mutable_text());
    answer.error = from.error();
    answer.likeliest = from.likeliest();
    answer.logprobs.assign(from.logprobs().begin(), from.logprobs().end());
    answer.embedding.assign(from.embedding().begin(), from.embedding().end());
    if (from.has_bound()) answer.bound = from.bound();
    if (from.has_prompt_tokens()) answer.prompt_tokens = from.prompt_tokens();
    if (from.has_completion_tokens()) answer.completion_tokens = from.completion_tokens();
  }
  return answers;
}

}  // namespace biasgrid
