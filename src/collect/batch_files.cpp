#include "collect/batch_files.hpp"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>
#include "base/log.hpp"
#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "client/openai.hpp"
#include "collect/recorder.hpp"
#include "table/output.hpp"
#include "table/record_reader.hpp"

namespace biasgrid {
namespace {

// A custom id is CALL-REQUEST. The first hash names the call by its levels, so that it survives a reordered
// table. The second keeps out the result of a request that has since changed.
std::string call_hash(const Job& job, Pass pass, const Cell& cell) {
  return hash_text(fmt::format("{}\n{}\n{}\n{}", job.models[pass.model].name, job.steps[pass.step].name,
                               job.prompt_key(cell), cell.sample));
}

openai::Exchange exchange_of(const Model& model, Request request) {
  const bool hosted = std::ranges::any_of(model.endpoints, [](const Address& address) {
    return address.target.starts_with("https://api.openai.com/");
  });
  return {model, model.dialect.value_or(hosted ? Dialect::openai : Dialect::generic), std::move(request)};
}

struct ResultLine {
  std::string where;
  std::string id;
  openai::Response response;
};

StringMap<ResultLine> read_results(const fs::path& file) {
  const auto reader = RecordReader::open(file);
  const size_t id = reader->require_column("custom_id");
  const auto response = reader->find_column("response");
  const auto error = reader->find_column("error");
  if (!response && !error)
    bad_input("{}: has no `response`; is this the input of a batch, not its output?", reader->path());
  StringMap<ResultLine> lines;
  for (std::vector<std::string> fields; reader->next(fields);) {
    ResultLine& line = lines[fields[id].substr(0, fields[id].find('-'))];
    if (line.response.status != 200)
      line = {reader->where(), fields[id],
              openai::read_batch_result(response ? fields[*response] : "", error ? fields[*error] : "")};
  }
  return lines;
}

/// The answers of one matched set.
struct Found {
  Pass pass;
  Origin origin;
  std::vector<Record> records;
};

[[noreturn]] void reject(const ResultLine& line) {
  bad_input(
      "{}: '{}' is not a call of this run, or its request has changed since the export; nothing is stored",
      line.where, excerpt(line.id));
}

/// The calls of a pass that have a line, and whose quoted answers are stored.
Lease calls_with_lines(const Job& job, const Ledger& ledger, Pass pass, const StringMap<ResultLine>& lines) {
  const auto& quoted = job.steps[pass.step].uses.steps;
  Lease lease{.model = pass.model};
  std::vector<uint64_t> cells;
  for (uint64_t set = 0; set < job.grid().sets() && lease.cells.size() < lines.size(); ++set) {
    job.grid().cells_of_set(set, cells);
    std::erase_if(cells, [&](uint64_t cell) {
      return !lines.contains(call_hash(job, pass, job.grid().cell(cell))) ||
             !std::ranges::all_of(quoted, [&](size_t step) { return ledger.has({step, pass.model}, cell); });
    });
    lease.add_set(job, ledger, pass, cells);
  }
  return lease;
}

void check_snapshots(const Job& job, const Ledger& ledger, const std::vector<Found>& found,
                     const fs::path& file) {
  std::map<size_t, std::vector<Origin>> known;
  for (const auto& [pass, origin, records] : found) {
    auto& others = known.try_emplace(job.number_of(pass), ledger.origins(pass)).first->second;
    if (position_of(others, origin)) continue;
    for (const Origin& other : others) {
      if (other.endpoint.empty() || origin.may_be(other)) continue;
      bad_input("{}: has answers of {}, but {} is {}. Answers of two models cannot share one name",
                file.string(), origin.describe(), job.answerer(pass).name, other.describe());
    }
    others.push_back(origin);
  }
}

}  // namespace

Table export_batches(const Job& job, const Journal& journal, const Ledger& ledger,
                     const std::vector<Pass>& passes, const Selection& selection, const fs::path& folder) {
  constexpr uint64_t most_requests = 50'000;
  constexpr size_t most_bytes = 200'000'000;
  Table files = empty_table("", {{"file", ""}, {"requests", 0}});
  std::optional<JournalWriter> writer;
  for (const Pass pass : passes) {
    const Model& model = job.answerer(pass);
    if (job.steps[pass.step].kind == CallKind::language) {
      warn("the step '{}' has no batch form; `run --step` collects it", job.steps[pass.step].name);
      continue;
    }
    if (exchange_of(model, {}).dialect == Dialect::generic && !model.dialect)
      warn("{} has no `dialect`, so its server's own top_k and penalties apply; set it to vllm or openai",
           model.name);
    std::string text;
    uint64_t requests = 0;
    const auto flush = [&] {
      const fs::path path = folder / fmt::format("{}-{}-{:03}.jsonl", file_safe(job.models[pass.model].name),
                                                 file_safe(job.steps[pass.step].name), files.rows() + 1);
      make_folder(folder);
      write_file(path, std::exchange(text, {}));
      files.add_row({{"file", path.string()}, {"requests", std::exchange(requests, 0)}});
    };
    std::string set;
    uint64_t set_size = 0;
    const auto end_set = [&] {
      if (requests > 0 && (requests + set_size > most_requests || text.size() + set.size() > most_bytes))
        flush();
      text += std::exchange(set, {});
      requests += std::exchange(set_size, 0);
    };
    const auto add = [&](uint64_t cell, bool starts_set, Request request) {
      if (starts_set) end_set();
      const openai::Post post = exchange_of(model, std::move(request)).posts()[0];
      using Json = nlohmann::ordered_json;
      set += Json{{"custom_id",
                   fmt::format("{}-{}", call_hash(job, pass, job.grid().cell(cell)), hash_text(post.body))},
                  {"method", "POST"},
                  {"url", "/v1" + post.path},
                  {"body", Json::parse(post.body)}}
                 .dump() +
             "\n";
      ++set_size;
    };
    std::vector<Record> failures;
    LeaseCutter cutter(job, ledger, pass, selection);
    for (Lease lease; !lease.last;) {
      lease = cutter.next(most_requests);
      render_lease(job, pass.step, journal, lease, add,
                   [&](Record failure) { failures.push_back(std::move(failure)); });
    }
    end_set();
    if (requests > 0) flush();
    if (failures.empty()) continue;
    if (!writer) writer.emplace(journal, JournalFile{journal.start_attempt(), 0});
    writer->append(encode_block(job, pass, {}, failures));
    writer->sync();
  }
  return files;
}

BatchCounts import_batch(const Job& job, const Journal& journal, const fs::path& file) {
  StringMap<ResultLine> lines = read_results(file);
  const Ledger ledger(job, journal);
  BatchCounts counts;
  std::vector<Found> found;
  for (const Pass pass : job.passes()) {
    const Model& model = job.answerer(pass);
    const auto take = [&](uint64_t cell, bool starts_set, Request request) {
      const ResultLine line = std::move(lines.extract(call_hash(job, pass, job.grid().cell(cell))).mapped());
      const auto exchange = exchange_of(model, std::move(request));
      if (!line.id.ends_with("-" + hash_text(exchange.posts()[0].body))) reject(line);
      if (starts_set) found.push_back({pass, {.endpoint = "batch", .model = model.id}});
      Reply reply = exchange.read({&line.response, 1});
      if (reply.outcome != Reply::Outcome::answered) {
        if (counts.left++ == 0) warn("{}: {}", line.where, reply.error);
      } else if (ledger.has(pass, cell) &&
                 (!ledger.has_failed(pass, cell) || reply.answers[0].status == Status::failed)) {
        ++counts.stored_before;
      } else {
        ++(reply.answers[0].status == Status::failed ? counts.failed : counts.stored);
        if (!reply.snapshot.empty()) found.back().origin.snapshot = reply.snapshot;
        job.steps[pass.step].complete(exchange.request, reply.answers[0]);
        found.back().records.push_back({cell, std::move(reply.answers[0])});
      }
    };
    render_lease(job, pass.step, journal, calls_with_lines(job, ledger, pass, lines), take,
                 [](const Record&) {});
  }
  if (!lines.empty()) reject(lines.begin()->second);
  std::erase_if(found, [](const Found& set) { return set.records.empty(); });
  check_snapshots(job, ledger, found, file);
  if (found.empty()) return counts;
  JournalWriter writer(journal, {journal.start_attempt(), 0});
  std::map<size_t, Recorder> recorders;
  for (auto& [pass, origin, records] : found)
    recorders.try_emplace(pass.step, job, pass.step, writer)
        .first->second.add(pass.model, origin, std::move(records));
  for (auto& [step, recorder] : recorders) recorder.save(true);
  return counts;
}

}  // namespace biasgrid
