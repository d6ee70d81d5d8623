#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What is asked of a model and what comes back, whatever the protocol.
namespace biasgrid {

struct Message {
  std::string role;
  std::string text;
  bool operator==(const Message&) const = default;
};

struct Sampling {
  double temperature = 1;
  double top_p = 1;
  uint32_t max_tokens = 256;
  std::vector<std::string> stop;
};

struct ScoreOption {
  std::string name;
  std::vector<std::string> spellings;
  bool operator==(const ScoreOption&) const = default;
};
using Options = std::vector<ScoreOption>;

enum class CallKind : uint8_t { generate, score, embed, language };
inline constexpr std::array<std::string_view, 4> call_kind_names = {"generate", "score", "embed", "language"};

struct Request {
  CallKind kind = CallKind::generate;
  std::vector<Message> messages;
  std::string prefill;
  bool raw = false;
  Sampling sampling;
  uint32_t seed = 0;
  /// Null unless the call scores options.
  std::shared_ptr<const Options> options;

  /// For people and exports: a lone user message as it is, otherwise each turn after its role.
  [[nodiscard]] std::string prompt_text() const;
};

/// The numbers are stored in journals.
enum class Status : uint8_t { ok = 0, truncated = 1, refused = 2, censored = 3, failed = 4 };
inline constexpr std::array<std::string_view, 5> status_names = {"ok", "truncated", "refused", "censored",
                                                                 "failed"};

constexpr bool is_usable(Status status) { return status == Status::ok || status == Status::truncated; }

struct Answer {
  Status status = Status::ok;
  std::string text;
  /// The server's words, if the call failed.
  std::string error;
  std::optional<uint32_t> prompt_tokens;
  std::optional<uint32_t> completion_tokens;
  /// For each option of a score step.
  std::vector<double> logprobs;
  /// Where the options' mass is low: the tokens that had it, in words.
  std::string likeliest;
  /// Of an embed step. The text of a language step is an ISO 639-1 code, or "und".
  std::vector<float> embedding;
  /// If censored: the most log-probability that an option whose own is -infinity can have.
  std::optional<double> bound;
};

inline constexpr double low_mass = 0.8;
/// The probability on all the options together.
double option_mass(const std::vector<double>& logprobs);

/// An endpoint, and the model as it described itself.
struct Origin {
  std::string endpoint;
  std::string model;
  std::string revision;
  std::string precision;
  std::string device;
  std::string software;
  bool simulated = false;
  /// What its replies call the model, which for a hosted one may have a date that its name lacks.
  std::string snapshot;

  bool operator==(const Origin&) const = default;
  void fields(auto& io) { io(endpoint, model, revision, precision, device, software, simulated, snapshot); }
  /// False only if the two are known to be different models.
  [[nodiscard]] bool may_be(const Origin& other) const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace biasgrid
