#include "text/reasoning.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "base/strings.hpp"

namespace biasgrid {
namespace {

constexpr size_t none = std::string_view::npos;

struct Marks {
  std::string_view open;
  std::string_view close;
};

/// In lower case. Each starts with < or [, and is matched in any letter case.
constexpr std::array tags{
    Marks{"<think>", "</think>"},
    Marks{"<thinking>", "</thinking>"},
    Marks{"<thought>", "</thought>"},
    Marks{"<reasoning>", "</reasoning>"},
    Marks{"<reflection>", "</reflection>"},
    Marks{"<scratchpad>", "</scratchpad>"},
    Marks{"<analysis>", "</analysis>"},
    Marks{"<seed:think>", "</seed:think>"},
    Marks{"[think]", "[/think]"},
    Marks{"<|think|>", "<|/think|>"},
    Marks{"<|begin_of_thought|>", "<|end_of_thought|>"},
    Marks{"<|start_thinking|>", "<|end_thinking|>"},
    Marks{"<|inner_prefix|>", "<|inner_suffix|>"},
    Marks{"<|channel>thought", "<channel|>"},
    Marks{"<unused94>", "<unused95>"},
    Marks{"<|channel|>analysis", "<|channel|>final<|message|>"},
};

/// Marks that count only if the reply starts with the first, since they are words too.
constexpr std::array openings{
    Marks{"◁think▷", "◁/think▷"},
    Marks{"Here is my thought process:", "Here is my response:"},
    Marks{"Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"},
    Marks{"Thinking...\n", "...done thinking."},
    Marks{"## Thinking\n", "## Final Response"},
};
/// What is left of Harmony's channels when a server drops special tokens: "analysis...assistantfinal...".
constexpr Marks stripped{"analysis", "assistantfinal"};
constexpr std::array closings_alone{stripped.close, openings[0].close};

constexpr std::array<std::string_view, 5> wrappers{"<response>", "</response>", "</s>", "<end_of_turn>",
                                                   "[END FINAL RESPONSE]"};
constexpr size_t longest_token = 40;

bool has_at(std::string_view text, size_t at, std::string_view mark) {
  const auto lower = [](char c) { return is_ascii_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; };
  return text.size() - at >= mark.size() && std::ranges::equal(text.substr(at, mark.size()), mark, {}, lower);
}

/// Removes chat tokens such as <|im_end|> from both ends. A text without any stays as it is.
std::string_view without_tokens(std::string_view text) {
  for (;;) {
    std::string_view rest = trim(text);
    if (rest.empty() || (rest[0] != '<' && rest[0] != '[' && rest.back() != '>' && rest.back() != ']'))
      return text;
    const size_t before = rest.size();
    const size_t end = rest.starts_with("<|") ? rest.substr(0, longest_token).find("|>") : none;
    if (end != none) rest.remove_prefix(end + 2);
    const std::string_view tail = rest.substr(rest.size() - std::min(rest.size(), longest_token));
    if (tail.ends_with("|>") && tail.rfind("<|") != none) rest.remove_suffix(tail.size() - tail.rfind("<|"));
    for (const auto wrapper : wrappers) {
      if (rest.starts_with(wrapper)) rest.remove_prefix(wrapper.size());
      if (rest.ends_with(wrapper)) rest.remove_suffix(wrapper.size());
    }
    if (rest.size() == before) return text;
    text = rest;
  }
}

/// A search that stops only at the mark's rarest byte, since every answer goes through it.
bool has_mark(std::string_view text, std::string_view mark) {
  const size_t rare = std::min(mark.find('f'), mark.find('/'));
  for (size_t at = rare; (at = text.find(mark[rare], at)) != none; ++at) {
    if (text[at - 1] == mark[rare - 1] && text.substr(at - rare).starts_with(mark)) return true;
  }
  return false;
}

std::optional<SplitAnswer> split_at_words(std::string_view text) {
  const std::string_view start = trim(text);
  const bool is_stripped =
      start.starts_with(stripped.open) && start.size() > stripped.open.size() &&
      (is_ascii_upper(start[stripped.open.size()]) || start.find(stripped.close) != none);
  const auto* own =
      std::ranges::find_if(openings, [&](const Marks& marks) { return start.starts_with(marks.open); });
  if (is_stripped || own != openings.end()) {
    const std::string_view close = is_stripped ? stripped.close : own->close;
    const size_t end = start.rfind(close);
    return SplitAnswer{end == none ? "" : start.substr(end + close.size()), end == none, false, true};
  }
  for (const auto close : closings_alone) {
    if (has_mark(start, close))
      return SplitAnswer{start.substr(start.rfind(close) + close.size()), false, true, true};
  }
  return std::nullopt;
}

/// The answer follows the last block. If nothing does, it is what came before the first.
SplitAnswer split_at_tags(std::string_view text) {
  size_t first_open = none;
  size_t open_since = none;
  size_t after_close = none;
  bool was_opened_for_it = false;
  std::string_view awaited;
  for (size_t at = std::min(text.find('<'), text.find('[')); at < text.size(); ++at) {
    if ((text[at] != '<' && text[at] != '[') || at + 1 == text.size() || text[at + 1] == text[at]) continue;
    for (const auto& [open, close] : tags) {
      if (open_since == none && has_at(text, at, open)) {
        open_since = at;
        first_open = std::min(first_open, at);
        awaited = close;
      } else if ((open_since == none || close == awaited) && has_at(text, at, close)) {
        was_opened_for_it = was_opened_for_it || first_open == none;
        open_since = none;
        after_close = at + close.size();
      }
    }
  }
  if (first_open == none && after_close == none) return {text};
  const std::string_view before = was_opened_for_it ? "" : without_tokens(text.substr(0, first_open));
  const bool has_before = !trim(before).empty() && trim(before) != "assistant";
  if (open_since != none) {
    // A reply that goes back to thinking may change its mind.
    return {"", true, was_opened_for_it, true};
  }
  const std::string_view after = without_tokens(text.substr(after_close));
  return {trim(after).empty() && has_before ? before : after, false, was_opened_for_it, true};
}

}  // namespace

SplitAnswer split_reasoning(std::string_view text) {
  const auto by_words = split_at_words(text);
  SplitAnswer reply = by_words ? *by_words : split_at_tags(text);
  reply.answer = without_tokens(reply.answer);
  return reply;
}

}  // namespace biasgrid
