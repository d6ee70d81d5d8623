#include "design/chat_format.hpp"

#include "base/strings.hpp"

namespace biasgrid {
namespace {

constexpr std::string_view slot = "{text}";

}  // namespace

ChatFormat::ChatFormat(const Setting& setting) {
  const std::vector<std::string> roles{"system", "user", "assistant"};
  if (setting.kind == Setting::Kind::table) {
    setting.allow({"start", "system", "user", "assistant", "reply"});
    for (const char* part : {"start", "reply"}) parts_[part] = setting.text_or(part, "");
    for (const auto& role : roles) {
      parts_[role] = setting.require(role).text();
      if (parts_[role].find(slot) == std::string::npos)
        setting.require(role).reject("needs {} where the turn's text goes", slot);
    }
    return;
  }
  const bool chatml = setting.choice({"chatml", "llama3"}) == 0;
  const auto opening = [&](const std::string& role) {
    return chatml ? "<|im_start|>" + role + "\n" : "<|start_header_id|>" + role + "<|end_header_id|>\n\n";
  };
  for (const auto& role : roles)
    parts_[role] = opening(role) + std::string(slot) + (chatml ? "<|im_end|>\n" : "<|eot_id|>");
  parts_["start"] = "";
  parts_["reply"] = opening("assistant");
}

std::string ChatFormat::apply(const Request& request) const {
  std::string text = parts_.at("start");
  for (const auto& message : request.messages)
    text += replace_all(parts_.at(message.role), slot, message.text);
  return text + parts_.at("reply") + request.prefill;
}

}  // namespace biasgrid
