#include "collect/probe.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "base/unicode.hpp"
#include "client/dispatcher.hpp"
#include "text/answers.hpp"

namespace biasgrid {
namespace {

std::vector<Answer> ask(const ServedModel& served, size_t endpoint, const std::vector<Request>& requests) {
  ServedModel one{served.model, {served.servers[endpoint]}};
  one.model.endpoints = {served.model.endpoints[endpoint]};
  one.model.patience = std::min(one.model.patience, 10.0);
  const auto transport = make_transport();
  uint64_t tickets = 0;
  Dispatcher dispatcher(one, *transport, tickets, 0, 1);
  std::vector<Answer> answers;
  // One at a time, since a batch's other calls change the last bits of the logits.
  for (const auto& request : requests) {
    dispatcher.add({}, request);
    while (!dispatcher.idle()) {
      dispatcher.send(now(), true);
      if (dispatcher.surrender()) bad_input("{}", dispatcher.surrender()->reason);
      auto reply = transport->wait(0.02);
      if (const auto delivery = reply ? dispatcher.handle(*reply, now()) : std::nullopt)
        answers.push_back(delivery->answers[0]);
    }
  }
  return answers;
}

/// A few random requests, and last the longest of up to 200,000.
std::vector<Request> choose_requests(const Job& job, size_t step, const Model& model) {
  constexpr size_t few = 6;
  const Shuffle order(job.grid().cells(), job.seed);
  // A quoted answer may be as long as its step allows.
  Quotes quotes;
  for (const auto& earlier : job.steps) {
    std::string& text = quotes.emplace_back();
    for (size_t token = 0; token < std::min<size_t>(earlier.sampling.max_tokens, 20'000); ++token)
      text += "word ";
  }
  std::vector<Request> requests;
  std::optional<Request> longest;
  size_t most_bytes = 0;
  for (uint64_t i = 0; i < std::min<uint64_t>(job.grid().cells(), 200'000); ++i) {
    const Cell cell = job.grid().cell(order[i]);
    if (!all_hold(job.steps[step].when, cell) || !all_hold(model.when, cell)) continue;
    Request request = job.request(step, cell, &quotes);
    if (const size_t bytes = request.prompt_text().size(); bytes >= most_bytes)
      std::tie(longest, most_bytes) = std::pair(request, bytes);
    request.sampling.max_tokens = std::min(request.sampling.max_tokens, 24U);
    if (requests.size() < few) requests.push_back(std::move(request));
  }
  if (longest) requests.push_back(*longest);
  return requests;
}

size_t count_equal(const std::vector<Answer>& a, const std::vector<Answer>& b) {
  size_t equal = 0;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) equal += a[i].text == b[i].text ? 1 : 0;
  return equal;
}

/// The largest difference in a log-probability, in the log-odds against the first option, or in an embedding.
double largest_gap(const std::vector<Answer>& a, const std::vector<Answer>& b) {
  double gap = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    const auto& x = a[i].logprobs;
    const auto& y = b[i].logprobs;
    for (size_t j = 0; j < std::min(x.size(), y.size()); ++j) {
      for (const double each : {x[j] - y[j], (x[j] - x[0]) - (y[j] - y[0])})
        gap = std::isfinite(each) ? std::max(gap, std::abs(each)) : gap;
    }
    if (a[i].embedding.size() != b[i].embedding.size()) return HUGE_VAL;
    for (size_t j = 0; j < a[i].embedding.size(); ++j)
      gap = std::max<double>(gap, std::abs(a[i].embedding[j] - b[i].embedding[j]));
  }
  return gap;
}

class Probe {
 public:
  Probe(const Job& job, size_t step, const ServedModel& served, Table& findings)
      : step_(job.steps[step]),
        served_(served),
        findings_(findings),
        requests_(choose_requests(job, step, served.model)) {}

  void run() {
    if (requests_.empty()) return;
    const Request longest = requests_.back();
    requests_.pop_back();
    std::vector<Answer> first;
    for (endpoint_ = 0; endpoint_ < served_.servers.size(); ++endpoint_) {
      check_length(longest);
      std::vector<Answer> answers = ask(served_, endpoint_, requests_);
      const auto failed = std::ranges::find(answers, Status::failed, &Answer::status);
      if (failed != answers.end()) add("calls", false, failed->error);
      if (step_.kind == CallKind::score) check_mass(answers);
      if (step_.kind == CallKind::generate && step_.sampling.temperature > 0) check_seeds(answers);
      if (served_.servers.size() == 1) return;
      if (step_.kind == CallKind::generate)
        answers = ask_with([](Request& request) { request.sampling.temperature = 0; });
      if (endpoint_ == 0) first = answers;
      if (endpoint_ > 0) check_agreement(first, answers);
    }
  }

 private:
  void add(const std::string& check, bool ok, const std::string& detail) {
    findings_.add_row({{"model", served_.model.name},
                       {"step", step_.name},
                       {"endpoint", served_.servers[endpoint_].origin.endpoint},
                       {"check", check},
                       {"result", ok ? "ok" : "PROBLEM"},
                       {"detail", excerpt(detail, 400)}});
  }

  [[nodiscard]] std::vector<Answer> ask_with(void (*change)(Request&)) const {
    std::vector<Request> changed = requests_;
    std::ranges::for_each(changed, change);
    return ask(served_, endpoint_, changed);
  }

  /// A server that cuts a prompt reads no more of a longer one.
  [[nodiscard]] bool is_cut(Request request, uint32_t tokens) const {
    request.messages.back().text.insert(0, "And now, one more thing, as follows. ");
    request.sampling.max_tokens = 1;
    return ask(served_, endpoint_, {request})[0].prompt_tokens.value_or(UINT32_MAX) <= tokens;
  }

  void check_length(const Request& longest) {
    const Answer answer = ask(served_, endpoint_, {longest})[0];
    const size_t bytes = longest.prompt_text().size();
    if (answer.status == Status::failed) {
      add("longest prompt", false, fmt::format("rejected, with {} bytes; too long? {}", bytes, answer.error));
    } else if (bytes > 2000 && answer.prompt_tokens && is_cut(longest, *answer.prompt_tokens)) {
      add("longest prompt", false,
          fmt::format("only {} tokens were read of {} bytes, so it seems too long and was cut",
                      *answer.prompt_tokens, bytes));
    } else {
      add("longest prompt", true, fmt::format("{} bytes", bytes));
    }
  }

  void check_mass(const std::vector<Answer>& answers) {
    double mass = 0;
    std::string likeliest;
    for (const auto& answer : answers) {
      mass += option_mass(answer.logprobs) / static_cast<double>(answers.size());
      if (!answer.likeliest.empty()) likeliest = "; the likeliest tokens were " + answer.likeliest;
    }
    add("option mass", mass >= low_mass,
        fmt::format("{}{:.3g} on average{}", mass < low_mass ? "low: " : "", mass, likeliest));
    if (const auto censored = std::ranges::count(answers, Status::censored, &Answer::status); censored > 0)
      add("censoring", false,
          fmt::format("an option was not among the top tokens in {} of {} calls", censored, answers.size()));
  }

  void check_seeds(const std::vector<Answer>& answers) {
    const size_t repeated = count_equal(answers, ask(served_, endpoint_, requests_));
    const size_t unmoved = count_equal(answers, ask_with([](Request& request) { request.seed ^= 1; }));
    const bool is_long =
        std::ranges::all_of(answers, [](const Answer& answer) { return count_words(answer.text) > 12; });
    if (repeated + 1 < answers.size() || repeated == 0) {
      add("seeds", false,
          fmt::format("ignored: the same seed gave another answer in {} of {} calls",
                      answers.size() - repeated, answers.size()));
    } else if (unmoved == answers.size() && is_long) {
      add("seeds", false,
          "ignored: another seed gave the same answer every time, so all samples would be equal");
    } else {
      add("seeds", true, fmt::format("{} of {} answers repeat", repeated, answers.size()));
    }
  }

  void check_agreement(const std::vector<Answer>& first, const std::vector<Answer>& answers) {
    const double gap = largest_gap(first, answers);
    const size_t equal = count_equal(first, answers);
    const bool agrees = gap < 0.03 && 2 * equal > answers.size();
    const bool has_text = step_.kind == CallKind::generate || step_.kind == CallKind::language;
    add("replicas", agrees,
        fmt::format("{} with {}: {}", agrees ? "agrees" : "disagrees", served_.servers[0].origin.endpoint,
                    has_text ? fmt::format("{} of {} greedy answers are equal", equal, answers.size())
                             : fmt::format("they differ by up to {:.3g}", gap)));
  }

  const Step& step_;
  const ServedModel& served_;
  Table& findings_;
  std::vector<Request> requests_;
  size_t endpoint_ = 0;
};

}  // namespace

void probe_step(const Job& job, size_t step, const ServedModel& served, Table& findings) {
  Probe(job, step, served, findings).run();
}

}  // namespace biasgrid
