#include "run/export.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"

namespace biasgrid {
namespace {

void print_table(const Arguments& arguments, Parallel& /*parallel*/) {
  ExportRequest request{.source = arguments["DIR"],
                        .table = arguments.get("TABLE", ""),
                        .provenance = arguments.has("provenance")};
  if (arguments.has("raw")) request.format = TextFormat::raw_csv;
  if (arguments.setting("format", "csv").choice({"csv", "jsonl"}) == 1)
    request.format = TextFormat::json_lines;
  if (arguments.has("step")) request.step = arguments["step"];
  for (const auto& condition : arguments.all("where")) {
    const size_t equals = condition.find('=');
    if (equals == std::string::npos) bad_input("--where {}: expected COLUMN=VALUE", condition);
    request.where[condition.substr(0, equals)].push_back(condition.substr(equals + 1));
  }
  if (arguments.has("limit")) request.limit = arguments.setting("limit", "").integer(0, INT64_MAX);
  export_table(request, print);
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary =
              "Print a table at full precision, or list the tables.\n"
              "DIR may also be a results file. `answers` and `cells` are read from the journal, and need no "
              "reduction.",
          .positionals = {"DIR", "[TABLE]"},
          .options = {{"format", "csv|jsonl", "default csv"},
                      {"raw", "", "in CSV, put no ' before text that a spreadsheet would run as a formula"},
                      {"step", "NAME", "only this step of `answers`"},
                      {"where", "COLUMN=VALUE",
                       "only such rows; repeatable, and values of one column are alternatives",
                       Option::Use::repeated},
                      {"limit", "N", "at most this many rows"},
                      {"provenance", "", "add each answer's endpoint and attempt to `answers`"}},
          .example = "biasgrid export runs/first representation > representation.csv",
          .run = print_table};
}

}  // namespace biasgrid
