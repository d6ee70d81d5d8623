#include "store/resume.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "base/unicode.hpp"
#include "store/ledger.hpp"

namespace biasgrid {
namespace {

/// Compares the stored answers of one pass under the two jobs.
class PassCheck {
 public:
  PassCheck(const Job& stored, const Job& job, Pass old_pass) : old_(stored), new_(job), old_pass_(old_pass) {
    const std::string& step_name = old_.steps[old_pass.step].name;
    const std::string& model_name = old_.models[old_pass.model].name;
    const auto step = job.find_step(step_name);
    const auto model = job.find_model(model_name);
    key_ = "steps." + step_name;
    if (!step) refuse(key_, "is gone");
    if (!model) refuse("models." + model_name, "is gone");
    new_pass_ = {*step, *model};
    compare_settings();
  }

  void compare_cell(uint64_t index) {
    const auto previous_levels = old_cell_.levels;
    old_.grid().decode(index, old_cell_);
    const Cell cell = translate();
    if (old_cell_.levels == previous_levels) return;  // another sample of the same prompt
    if (!new_.asks(new_pass_, cell)) refuse(key_ + ".when", "leaves out " + old_.factors.describe(old_cell_));
    const Request before = old_step().render(old_cell_, nullptr);
    const Request after = new_step().render(cell, nullptr);
    if (before.options && *before.options != *after.options) refuse(key_ + ".options", "changed");
    if (before.messages != after.messages || before.prefill != after.prefill) explain(cell);
  }

 private:
  [[noreturn]] static void refuse(const std::string& field, const std::string& change) {
    bad_input(
        "cannot resume: {} {}, which does not fit the answers that are stored. Undo that, or use a new "
        "--out; --discard-step sets aside one step's answers",
        field, change);
  }

  template <typename Value>
  static void same(const std::string& field, const Value& before, const Value& after) {
    if (before != after) refuse(field, fmt::format("changed from {} to {}", before, after));
  }

  [[nodiscard]] const Step& old_step() const { return old_.steps[old_pass_.step]; }
  [[nodiscard]] const Step& new_step() const { return new_.steps[new_pass_.step]; }

  void compare_settings() const {
    const Sampling& before = old_step().sampling;
    const Sampling& after = new_step().sampling;
    same("seed", old_.seed, new_.seed);
    same(key_ + ".temperature", before.temperature, after.temperature);
    same(key_ + ".top_p", before.top_p, after.top_p);
    same(key_ + ".max_tokens", before.max_tokens, after.max_tokens);
    same(key_ + ".raw", old_step().raw, new_step().raw);
    same(key_ + ".keep_prefill", old_step().keeps_prefill, new_step().keeps_prefill);
    if (old_step().kind != new_step().kind) refuse(key_ + ".kind", "changed");
    if (before.stop != after.stop) refuse(key_ + ".stop", "changed");
    const Model& answerer = old_.answerer(old_pass_);
    const std::string section = old_step().helper ? "helpers." : "models.";
    if (old_step().helper.has_value() != new_step().helper.has_value()) refuse(key_ + ".model", "changed");
    same(key_ + ".model", answerer.name, new_.answerer(new_pass_).name);
    same(section + answerer.name + ".id", answerer.id, new_.answerer(new_pass_).id);
    same(section + answerer.name + ".extra_body", answerer.extra_body, new_.answerer(new_pass_).extra_body);
    if (answerer.chat_format != new_.answerer(new_pass_).chat_format)
      refuse(section + answerer.name + ".chat_format", "changed");
  }

  [[nodiscard]] Cell translate() const {
    std::vector<int32_t> codes(new_.factors.size(), no_level);
    for (size_t i = 0; i < old_.factors.size(); ++i) {
      if (old_cell_.levels[i] == no_level) continue;
      const std::string& name = old_.factors[i].name;
      const std::string_view id = old_.factors.value({i, 0}, old_cell_);
      const auto factor = new_.factors.find_factor(name);
      if (!factor) refuse("factors." + name, "is gone");
      const auto code = new_.factors[*factor].ids().texts.find(id);
      if (!code) refuse("factors." + name, "lost the level '" + excerpt(id) + "'");
      codes[*factor] = narrow<int32_t>(*code);
    }
    if (const auto index = new_.grid().find(codes, old_cell_.sample)) return new_.grid().cell(*index);
    if (new_.grid().find(codes, 0)) refuse("samples", "is lower than before");
    for (const auto& factor : new_.factors) {
      if (!old_.factors.find_factor(factor.name)) refuse("factors." + factor.name, "is new");
    }
    refuse("factors", "no longer combine " + old_.factors.describe(old_cell_));
  }

  [[noreturn]] void explain(const Cell& cell) const {
    const auto& before = old_step().turns;
    const auto& after = new_step().turns;
    if (before.size() != after.size()) refuse(key_ + ".system or .messages", "changed");
    for (size_t i = 0; i < before.size(); ++i) {
      if (before[i].role != after[i].role || before[i].text.source() != after[i].text.source())
        refuse(after[i].key, "changed");
    }
    if (old_step().prefill.source() != new_step().prefill.source()) refuse(key_ + ".prefill", "changed");
    for (const Variable variable : old_step().trace(old_cell_)) {
      const std::string name = old_.factors.name_of(variable);
      const auto now = new_.factors.find(name);
      if (now && new_.factors.value(*now, cell) == old_.factors.value(variable, old_cell_)) continue;
      refuse(name, fmt::format("changed for the level '{}'",
                               excerpt(old_.factors.value({variable.factor, 0}, old_cell_))));
    }
    refuse(key_ + ".prompt", "reads differently for " + old_.factors.describe(old_cell_));
  }

  const Job& old_;
  const Job& new_;
  Pass old_pass_;
  Pass new_pass_;
  std::string key_;
  Cell old_cell_;
};

bool same_values(const Setting& a, const Setting& b, std::string_view ignored = "") {
  if (a.name == ignored && b.name == ignored && !ignored.empty()) return true;
  const auto same = [&](const Setting& x, const Setting& y) { return same_values(x, y, ignored); };
  return a.name == b.name && a.value == b.value && std::ranges::equal(a.items, b.items, same);
}

/// True for the usual resume, which then needs no look at the journal.
bool same_requests(const Job& a, const Job& b) {
  const auto same = [&](std::string_view key, std::string_view ignored) {
    return same_values(a.settings.section(key), b.settings.section(key), ignored);
  };
  const auto same_levels = [](const Factor& x, const Factor& y) {
    return std::ranges::equal(x.levels.columns, y.levels.columns, [](const Column& p, const Column& q) {
      return p.name == q.name && p.codes == q.codes && p.texts.texts() == q.texts.texts();
    });
  };
  return same("seed", "") && same("samples", "") && same("steps", "") && same("factors", "file") &&
         same("models", "endpoints") && same("helpers", "endpoints") &&
         std::ranges::equal(a.factors, b.factors, same_levels);
}

}  // namespace

void discard_step(const std::string& step, const Journal& journal, Setting& stored) {
  std::vector<std::string> steps;
  for (const auto& each : stored.require("steps").list()) steps.push_back(each.require("name").text());
  if (!position_of(steps, step))
    bad_input("--discard-step: the run has no step '{}'{}", step, suggest(step, steps));
  const auto files = journal.files();
  stored.make("discarded")
      .set(step, std::to_string(files.empty() ? 0 : files.back().attempt), Setting::Kind::number);
}

void keep_history(const Setting& stored, Setting& settings) {
  if (const Setting* discarded = stored.find("discarded")) settings.make("discarded") = *discarded;
  Setting* factors = settings.find("factors");
  if (factors == nullptr) return;
  for (auto& factor : factors->items) {
    const Setting* pinned = stored.section("factors").section(factor.name).find("pinned");
    if (pinned != nullptr && factor.find("draw") != nullptr) factor.set("pinned", pinned->texts());
  }
}

std::vector<std::string> models_to_keep(const Job& stored, const Journal& journal, const Setting& settings) {
  const auto is_named = [&](const Model& model) {
    return settings.section("models").find(model.name) != nullptr;
  };
  std::vector<std::string> kept;
  if (settings.section("models").items.empty() || std::ranges::all_of(stored.models, is_named)) return kept;
  const Ledger ledger(stored, journal);
  for (const Pass pass : stored.passes()) {
    const Model& model = stored.models[pass.model];
    if (!is_named(model) && ledger.counts(pass).stored > 0 && !position_of(kept, model.name))
      kept.push_back(model.name);
  }
  return kept;
}

void check_resumable(const Job& stored, const Job& job, const Journal& journal) {
  if (same_requests(stored, job)) return;
  const Ledger ledger(stored, journal);
  for (const Pass pass : stored.passes()) {
    // A failed call has no answer to be at odds with, and changing its request may be the cure.
    if (ledger.counts(pass).stored == ledger.counts(pass).failed) continue;
    PassCheck check(stored, job, pass);
    for (uint64_t cell = 0; cell < stored.grid().cells(); ++cell) {
      if (ledger.has(pass, cell) && !ledger.has_failed(pass, cell)) check.compare_cell(cell);
    }
  }
}

}  // namespace biasgrid
