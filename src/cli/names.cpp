#include "base/files.hpp"
#include "cli/command.hpp"
#include "table/output.hpp"
#include "text/name_counts.hpp"

namespace biasgrid {
namespace {

void build_names(const Arguments& arguments, Parallel& /*parallel*/) {
  if (arguments["build"] != "build")
    bad_input("unknown action '{}'; expected: biasgrid names build FILE", arguments["build"]);
  const bool biographies = arguments.has("countries");
  if (biographies && arguments.has("groups")) bad_input("give --countries or --groups, not both");
  NameCountOptions options{
      .records = arguments["FILE"],
      .group_column = biographies ? "country" : "race",

      .least_count = static_cast<uint64_t>(arguments.setting("min-count", "1").integer(1, INT32_MAX))};
  if (biographies || arguments.has("groups"))
    options.mapping = arguments[biographies ? "countries" : "groups"];
  for (const auto& [role, column] : arguments.pairs("column")) {
    if (role == "count") {
      options.count_column = column;
    } else if (role == "name" || role == "race" || role == "country") {
      (role == "name" ? options.name_column : options.group_column) = column;
    } else {
      bad_input("--column: unknown role '{}'; expected name, race, country or count", role);
    }
  }
  const std::string table = format_table(count_names(options), TextFormat::spreadsheet_csv);
  if (arguments.has("out")) {
    write_file(arguments["out"], table);
  } else {
    print(table);
  }
}

}  // namespace

Command names_command() {
  return {
      .name = "names",
      .summary =
          "Build a name table from records of individuals.\n"
          "FILE has a row a person: name and race, as in a voter file, or with --countries name and country.",
      .positionals = {"build", "FILE"},
      .options = {{"countries", "FILE",
                   "for biographies: a table of group and country; other countries count as `other`"},
                  {"groups", "FILE",
                   "for race codes: a table of group and code; other codes count as `other`"},
                  {"column", "ROLE=NAME", "the column that holds name, race, country or count; repeatable",
                   Option::Use::repeated},
                  {"min-count", "N", "leave out names of fewer people; default 1"},
                  {"out", "FILE", "write here, not to standard output"}},
      .example = "biasgrid names build biographies.csv --countries countries.csv --out mena_nhpi.csv",
      .run = build_names};
}

}  // namespace biasgrid
