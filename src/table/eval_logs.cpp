#include "table/eval_logs.hpp"

#include <map>

#include <map>

namespace biasgrid {
namespace {

using Json = nlohmann::ordered_json;

Json at_path(const Json& record, const char* pointer) {
  const Json::json_pointer path(pointer);
  return record.contains(path) ? record[path] : Json();
}

/// Of a text, a message, or a list of messages or their parts. Reasoning is left out.
std::string text_of(const Json& content) {
  if (content.is_string()) return content.get<std::string>();
  if (content.is_object()) return text_of(content.value("content", content.value("text", Json())));
  std::string text;
  for (const Json& part : content.is_array() ? content : Json::array())
    text += (text.empty() ? "" : "\n\n") + text_of(part);
  return text;
}

/// Under its own name, or after the prefix if that is taken.
void add_column(Json& record, const std::string& prefix, const std::string& name, Json value) {
  record.emplace(record.contains(name) ? prefix + "_" + name : name, std::move(value));
}

void add_items(Json& record, const std::string& key) {
  const Json items = record.value(key, Json());
  if (!items.is_object()) return;
  for (const auto& item : items.items()) add_column(record, key, item.key(), item.value());
}

void add_score(Json& record, const std::string& name, const Json& value) {
  // Inspect's grades: correct, partial, incorrect and no answer.
  static const std::map<std::string, Json> grades{{"C", 1}, {"P", 0.5}, {"I", 0}, {"N", 0}};
  if (value.is_object()) {
    for (const auto& item : value.items()) add_score(record, name + "_" + item.key(), item.value());
    return;
  }
  const auto grade = value.is_string() ? grades.find(value.get<std::string>()) : grades.end();
  add_column(record, "score", name, grade != grades.end() ? grade->second : value);
}

void flatten_inspect(Json& sample) {
  Json record;
  for (const char* key : {"id", "epoch", "target", "metadata", "scores", "output"})
    record[key] = sample.value(key, Json());
  const Json stop = at_path(sample, "/output/choices/0/stop_reason");
  if (const std::string model = text_of(at_path(sample, "/output/model")); !model.empty())
    record["model"] = model;
  record["prompt"] = text_of(sample["input"]);
  record["text"] = text_of(at_path(sample, "/output/choices/0/message"));
  if (text_of(record["text"]).empty()) record["text"] = at_path(sample, "/output/completion");
  record["status"] = stop == "content_filter" ? "refused" : "ok";
  if (stop == "max_tokens" || stop == "model_length") record["status"] = "truncated";
  if (!at_path(sample, "/error").is_null()) record["status"] = "failed";
  add_items(record, "metadata");
  const Json scores = record["scores"].is_object() ? record["scores"] : Json::object();
  for (const auto& score : scores.items()) add_score(record, score.key(), at_path(score.value(), "/value"));
  sample = std::move(record);
}

void flatten_harness(Json& record) {
  Json reply = at_path(record, "/resps/0/0");
  const Json prompt =
      at_path(record, record["arguments"].is_array() ? "/arguments/0/0" : "/arguments/gen_args_0/arg_0");
  record.emplace("prompt", text_of(prompt));
  record.emplace("text", reply.is_string() ? std::move(reply) : Json());
  add_items(record, "doc");
}

}  // namespace

bool is_inspect_log(const Json& object) {
  return object.contains("eval") && object.contains("samples") && object["samples"].is_array();
}

void flatten_sample(Json& record) {
  const auto has = [&](auto... keys) { return (record.contains(keys) && ...); };
  if (has("epoch", "input", "target", "output") && record["output"].contains("choices"))
    flatten_inspect(record);
  if (has("doc_id", "doc", "arguments", "resps")) flatten_harness(record);
}

}  // namespace biasgrid
